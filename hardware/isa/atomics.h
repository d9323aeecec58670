// What an LDS or RAT operation leaves in the dword that it addresses.
#pragma once

#include <algorithm>

#include "hardware/isa/alu_ops.h"
#include "hardware/isa/opcodes.h"

namespace r600cl::hw {

// `b` and `c` are operands 1 and 2. Not for reads, nor for writes of another size than one dword.
constexpr u32 updated(LdsOp op, u32 old, u32 b, u32 c) {
  switch (without_result(op)) {
    case LdsOp::Add: return old + b;
    case LdsOp::Sub: return old - b;
    case LdsOp::Rsub: return b - old;
    case LdsOp::Inc: return old >= b ? 0 : old + 1;
    case LdsOp::Dec: return old == 0 || old > b ? b : old - 1;
    case LdsOp::MinInt: return std::min(static_cast<i32>(old), static_cast<i32>(b));
    case LdsOp::MaxInt: return std::max(static_cast<i32>(old), static_cast<i32>(b));
    case LdsOp::MinUint: return std::min(old, b);
    case LdsOp::MaxUint: return std::max(old, b);
    case LdsOp::And: return old & b;
    case LdsOp::Or: return old | b;
    case LdsOp::Xor: return old ^ b;
    case LdsOp::Mskor: return (old & ~b) | c;
    case LdsOp::CmpStore: return old == b ? c : old;
    default: return b;
  }
}

// The channel of a RAT write's data that holds the value with which CMPXCHG compares.
constexpr unsigned compare_channel(Isa isa) { return isa == Isa::Cayman ? 2 : 3; }
inline constexpr unsigned kMskorMaskChannel = 3;
inline constexpr unsigned kReturnSlotChannel = 1;

// `value` is channel x of the data; `other` is the compare value of CMPXCHG or the mask of MSKOR.
// Not for typed, byte and short stores.
constexpr u32 updated(RatOp op, u32 old, u32 value, u32 other) {
  const auto as = [&](LdsOp same) { return updated(same, old, value, 0); };
  switch (without_result(op)) {
    case RatOp::Nop: return old;
    case RatOp::Add: return as(LdsOp::Add);
    case RatOp::Sub: return as(LdsOp::Sub);
    case RatOp::Rsub: return as(LdsOp::Rsub);
    case RatOp::IncUint: return as(LdsOp::Inc);
    case RatOp::DecUint: return as(LdsOp::Dec);
    case RatOp::MinInt: return as(LdsOp::MinInt);
    case RatOp::MaxInt: return as(LdsOp::MaxInt);
    case RatOp::MinUint: return as(LdsOp::MinUint);
    case RatOp::MaxUint: return as(LdsOp::MaxUint);
    case RatOp::And: return as(LdsOp::And);
    case RatOp::Or: return as(LdsOp::Or);
    case RatOp::Xor: return as(LdsOp::Xor);
    case RatOp::Mskor: return updated(LdsOp::Mskor, old, other, value);
    case RatOp::CmpxchgInt: return updated(LdsOp::CmpStore, old, other, value);
    default: return value;
  }
}

}  // namespace r600cl::hw
