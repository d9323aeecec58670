#include "runtime/gpu/pm4/command_stream.h"

#include <cstring>

namespace r600cl::runtime {

void place_objects(const winsys::Device& device, std::span<const winsys::Relocation> objects) {
  std::array<u32, pm4::kStreamAlignment> nothing{};
  nothing.fill(pm4::kFiller);
  device.submit(nothing, objects);
}

CommandStream::CommandStream() {
  objects_.reserve(kMaxObjects);
  relocations_.reserve(kMaxObjects);
}

void CommandStream::clear() noexcept {
  size_ = 0;
  objects_.clear();
  relocations_.clear();
  listed_bytes_ = 0;
}

u64 CommandStream::unlisted_bytes(const SharedObject& memory) const {
  return memory && std::ranges::find(objects_, memory) == objects_.end() ? memory->size() : 0;
}

void CommandStream::relocate(const SharedObject& memory, Usage access) {
  const u32 entry = std::ranges::find(objects_, memory) - objects_.begin();
  if (entry == objects_.size()) {
    objects_.push_back(memory);
    relocations_.push_back(memory->relocation(false));
    listed_bytes_ += memory->size();
  }
  if (access == Usage::Write) relocations_[entry] = memory->relocation(true);
  emit(pm4::Relocation{entry});
}

void CommandStream::label(std::string_view kernel, bool starts_launch) {
  const std::string_view name = kernel.substr(0, pm4::label::kLength.max());
  const size_t name_words = divide_up(name.size(), sizeof(u32));
  append(pm4::type3_header(pm4::Opcode::Nop, 2 + name_words, false));
  append(pm4::label::kMagic);
  append(pm4::label::kLength(name.size()) | pm4::label::kStartsLaunch(starts_launch));
  std::fill_n(&words_[size_], name_words, 0);
  std::memcpy(&words_[size_], name.data(), name.size());
  size_ += name_words;
}

void CommandStream::pad() {
  while (size_ % pm4::kStreamAlignment != 0) append(pm4::kFiller);
}

void CommandStream::submit(const winsys::Device& device) {
  const auto send = [&] { device.submit(words(), relocations()); };
  try {
    send();
  } catch (const winsys::DrmError& error) {
    if (!error.is_lack_of_room()) throw;
    place_in_turn(device);
    send();
  }
}

// To make room, Linux moves only objects that a submission does not list. So one in the middle
// of a heap can shut out another, and one in the GART can bar another's way through it to VRAM.
// Submissions with ever longer lists avoid that. The largest object comes first; one that still
// finds no room starts the list anew, and so has the others evicted.
void CommandStream::place_in_turn(const winsys::Device& device) const {
  constexpr int kMaxRestarts = 3;
  std::vector<SharedObject> order = objects_;
  std::ranges::sort(order, std::greater{}, &winsys::BufferObject::size);

  std::vector<winsys::Relocation> listed;
  for (int restarts = 0; listed.size() < order.size();) {
    const auto next = order.begin() + std::ssize(listed);
    listed.push_back((*next)->relocation_in((*next)->domain()));
    try {
      place_objects(device, listed);
      listed.back() = (*next)->relocation(false);
    } catch (const winsys::DrmError& error) {
      if (!error.is_lack_of_room() || ++restarts > kMaxRestarts) throw;
      std::rotate(order.begin(), next, next + 1);
      listed.clear();
    }
  }
}

}  // namespace r600cl::runtime
