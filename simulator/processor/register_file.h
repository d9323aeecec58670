#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "hardware/pm4/packets.h"

namespace r600cl::sim {

// A packet's compute bit chooses between two copies of most registers.
enum class Copy : u8 { Graphics, Compute };

// All that SET packets write, and when each was last written.
class RegisterFile {
 public:
  RegisterFile();

  void write(u32 address, Copy copy, std::span<const u32> values);
  bool is_set(u32 address, Copy copy = Copy::Compute) const {
    return written_at_[index(address, copy)] != kNever;
  }
  // Set in a compute context that has ended since. It still reads as it did.
  bool is_freed(u32 address) const;
  // Written since the last dispatch.
  bool is_new(u32 address) const {
    return written_at_[index(address, Copy::Compute)] > dispatched_at_;
  }
  u32 read(u32 address, Copy copy = Copy::Compute) const;
  u32 operator[](const hw::pm4::Register& reg) const { return read(reg.address); }

  template <size_t kCount>
  std::array<u32, kCount> read_run(const hw::pm4::Register& first) const {
    std::array<u32, kCount> values{};
    for (u32 i = 0; i < kCount; ++i) values[i] = read(first.address + 4 * i);
    return values;
  }

  void free_compute_context() { freed_at_ = now_++; }
  void note_dispatch() { dispatched_at_ = now_++; }

  // A line for each register that is set.
  std::string print() const;

  // As if another program had run: nothing is set, and all reads as noise made from the seed.
  void scramble(u32 seed);

  // As after a reset: nothing is set, and all reads as zero.
  void clear() { scramble(0); }

 private:
  static constexpr u32 kNever = 0;

  static size_t index(u32 address, Copy copy);

  std::vector<u32> values_;
  std::vector<u32> written_at_;
  u32 now_ = kNever + 1;  // counts the two kinds of event below
  u32 freed_at_ = kNever;
  u32 dispatched_at_ = kNever;
  u32 noise_ = 0;
};

}  // namespace r600cl::sim
