// What is known of a dword without running the program: a range, and bits that are zero.
#pragma once

#include <bit>
#include <optional>

#include "hardware/isa/alu_ops.h"
#include "support/types.h"

namespace r600cl::compiler {

struct Range {
  i64 low = 0;
  i64 high = 0;

  bool within(i64 least, i64 most) const { return low >= least && high <= most; }
};

class Known {
 public:
  Known() = default;
  // The dword is one of the integers from `low` to `high`, modulo 2^32.
  Known(i64 low, i64 high, u32 zeros = 0);

  static Known exactly(u32 bits) { return {bits, bits, ~bits}; }
  static Known multiple_of(u32 power_of_two) { return {0, ~u32{0}, power_of_two - 1}; }
  static Known either(const Known& a, const Known& b);
  static Known result_of(hw::AluOp op, const Known& a, const Known& b, const Known& c);

  // As a signed or an unsigned number, whichever is tighter.
  Range range() const { return range_; }
  Range as_unsigned() const;
  Range as_signed() const;
  u32 zeros() const { return zeros_; }
  u32 trailing_zeros() const { return std::countr_one(zeros_); }

  std::optional<u32> value() const;
  bool is_truth() const { return as_signed().within(-1, 0); }
  bool fits(u32 bits) const { return as_unsigned().high >> bits == 0; }
  bool fits_signed(u32 bits) const {
    return as_signed().within(-(i64{1} << (bits - 1)), (i64{1} << (bits - 1)) - 1);
  }

 private:
  Range range_{0, ~u32{0}};
  u32 zeros_ = 0;
};

// A mask of 0 to 32 bits.
constexpr u32 low_bits(u32 count) { return count >= 32 ? ~u32{0} : (u32{1} << count) - 1; }

}  // namespace r600cl::compiler
