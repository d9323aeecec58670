#include "runtime/gpu/command_stream.h"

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

// To make room, the kernel moves only objects that a submission does not list. So a small one in
// the middle of a heap shuts out a large one, which placing the largest first avoids. And one that
// must stay in the GART bars the others' way through it to VRAM, which the opposite order avoids.
void CommandStream::submit(const winsys::Device& device) {
  constexpr int kAttempts = 3;
  for (int attempt = 1;; ++attempt) {
    try {
      if (attempt > 1) place_in_turn(device, attempt < kAttempts);
      return device.submit(words(), relocations());
    } catch (const winsys::KernelError& error) {
      if (!error.is_lack_of_room() || attempt == kAttempts) throw;
    }
  }
}

// By submissions with ever longer lists, each object where it would rather be.
void CommandStream::place_in_turn(const winsys::Device& device, bool largest_first) const {
  std::vector<SharedObject> order = objects_;
  std::ranges::sort(order, {}, &winsys::BufferObject::size);
  if (largest_first) std::ranges::reverse(order);
  // Those that need the GART for themselves come last, as they would be in the way.
  if (!largest_first) {
    std::ranges::stable_partition(
        order, [](const SharedObject& object) { return object->domain() == winsys::Domain::Vram; });
  }
  std::vector<winsys::Relocation> listed;
  for (const SharedObject& object : order) {
    listed.push_back(object->relocation_in(object->domain()));
    place_objects(device, listed);
    listed.back() = object->relocation(false);
  }
}

}  // namespace r600cl::runtime
