#include "runtime/gpu/command_stream.h"

#include <cerrno>
#include <cstring>
#include <numeric>

namespace r600cl::runtime {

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
  } catch (const winsys::KernelError& error) {
    if (error.error_number() != ENOMEM) throw;
    place_largest_first(device);
    send();
  }
}

// To make room, the kernel moves only objects that a submission does not list, so a small one in
// the middle of a heap shuts out a large one. Empty submissions with ever longer lists avoid that.
void CommandStream::place_largest_first(const winsys::Device& device) const {
  std::vector<size_t> order(objects_.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater{}, [&](size_t entry) { return objects_[entry]->size(); });

  std::array<u32, pm4::kStreamAlignment> nothing{};
  nothing.fill(pm4::kFiller);
  std::vector<winsys::Relocation> listed;
  for (const size_t entry : order) {
    listed.push_back(relocations_[entry]);
    device.submit(nothing, listed);
  }
}

}  // namespace r600cl::runtime
