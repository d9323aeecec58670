#include "tests/compiler/ir/memory.h"

#include <stdexcept>

namespace r600cl::test {
namespace {

constexpr u32 kBlockBytes = 256;

}  // namespace

void demand(bool holds, const char* problem) {
  if (!holds) throw std::runtime_error(problem);
}

Memory::Memory(size_t bytes, bool is_weakly_ordered)
    : bytes_(bytes, {.value = 0xCD}),
      paths_(bytes / kBlockBytes + 1),
      is_weakly_ordered_(is_weakly_ordered) {}

Memory::Memory(std::span<const u32> contents, bool is_weakly_ordered)
    : Memory(contents.size_bytes(), is_weakly_ordered) {
  for (size_t i = 0; i < bytes_.size(); ++i) bytes_[i].value = contents[i / 4] >> 8 * (i % 4);
}

u32 Memory::peek(u64 address, u32 bytes) const {
  demand(address + bytes <= bytes_.size(), "an access lies outside its memory");
  demand(address % bytes == 0, "an element is not aligned");
  u32 data = 0;
  for (u32 i = 0; i < bytes; ++i) data |= u32{bytes_[address + i].value} << 8 * i;
  return data;
}

u32 Memory::read(u64 address, u32 bytes, View view) {
  const u32 data = peek(address, bytes);
  for (Byte& byte : std::span(bytes_).subspan(address, bytes)) {
    byte.is_invariant |= view == View::Invariant;
    demand(!byte.is_invariant || !byte.is_written, "read-only bytes are written");
    if (!is_weakly_ordered_) continue;
    demand(byte.pending == 0, "a load does not wait for a store");
    demand(view == View::Uncached || !byte.is_written, "a cached load may be stale");
  }
  return data;
}

void Memory::write(u64 address, u32 bytes, u32 data, const Writer& writer) {
  peek(address, bytes);
  for (u32 i = 0; i < bytes; ++i) {
    Byte& byte = bytes_[address + i];
    demand(!byte.is_invariant, "read-only bytes are written");
    byte.value = data >> 8 * i;
    byte.is_written = true;
    if (!is_weakly_ordered_) continue;
    demand(
        byte.pending == 0 || (writer.commutes_with && writer.commutes_with == byte.commutes_with),
        "a store does not wait for a store");
    ++byte.pending;
    byte.commutes_with = writer.commutes_with;
    if (writer.acknowledged) due_.push_back({writer.item, address + i});
  }
  if (!is_weakly_ordered_ || writer.path == Path::Undecided) return;
  const Path before = std::exchange(paths_[address / kBlockBytes], writer.path);
  demand(before == Path::Undecided || before == writer.path,
         "a block is written through both paths");
}

void Memory::wait(u32 item) {
  std::erase_if(due_, [&](const Acknowledgement& due) {
    if (due.item == item) --bytes_[due.address].pending;
    return due.item == item;
  });
}

std::vector<u32> Memory::contents() const {
  std::vector<u32> words;
  for (size_t address = 0; address < bytes_.size(); address += 4) words.push_back(peek(address, 4));
  return words;
}

}  // namespace r600cl::test
