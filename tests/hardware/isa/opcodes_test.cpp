// The opcode table, and what opcodes compute, against values worked out by hand or by the host.
#include <cmath>
#include <numbers>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hardware/isa/approximation.h"
#include "hardware/isa/evaluate.h"
#include "hardware/isa/ports.h"

namespace r600cl::hw {
namespace {

using enum AluOp;

constexpr u32 kAllOnes = ~0U;
constexpr u32 kInfinity = kExponentBits;
constexpr u32 kNan = 0x7FC00000;
constexpr u32 kDenormal = 1;
constexpr u32 kOne = bits_of(1);

TEST(Opcodes, EachDecodesAsItWasEncoded) {
  for (size_t index = 0; index < kAluOps.size(); ++index) {
    const auto op = static_cast<AluOp>(index);
    AluInstruction alu{.op = op, .write = info(op).form != AluForm::Lds};
    if (!alu.is_lds()) alu.dst = {.gpr = 100, .chan = 2};
    for (unsigned k = 0; k < alu.operands(); ++k) alu.src[k] = AluSource::gpr(10 + k, k);
    EXPECT_EQ(decode_alu(encode(alu, true)), alu) << info(op).name;
    EXPECT_EQ(find_alu_op(info(op).name), op);
  }
}

TEST(Opcodes, WhatDoesNotFitItsFieldIsRefused) {
  EXPECT_THROW(encode(AluInstruction{.op = Add, .dst = {.gpr = 128}}, true), std::out_of_range);
  EXPECT_THROW(encode(AluInstruction{.op = MulAdd, .src = {AluSource{.abs = true}}}, true),
               std::out_of_range);
}

TEST(Opcodes, EdgeCases) {
  struct Case {
    AluOp op;
    std::array<u32, 3> operands;
    u32 result;
  };
  constexpr u32 kJustOver = bits_of(1 + 0x1p-12F);  // its square needs 25 bits
  constexpr Case kCases[] = {
      {Mul, {0, kInfinity}, 0},
      {MulIeee, {bits_of(0x1p-100F), bits_of(-0x1p-30F)}, kSignBit},
      {Add, {kDenormal, kDenormal}, 0},
      {MulAddIeee, {kJustOver, kJustOver, bits_of(-1 - 0x1p-11F)}, 0},
      {Fma, {kJustOver, kJustOver, bits_of(-1 - 0x1p-11F)}, bits_of(0x1p-24F)},
      {Max, {kOne, kNan}, kNan},
      {MaxDx10, {kOne, kNan}, kOne},
      {MinDx10, {kNan, kOne}, kOne},
      {SetEDx10, {kDenormal, kSignBit}, kAllOnes},
      {SetNe, {kNan, kNan}, kOne},
      {SetGe, {kNan, kNan}, 0},
      {Rndne, {bits_of(2.5)}, bits_of(2)},
      {Ceil, {kDenormal}, 0},
      {Fract, {bits_of(-1.25)}, bits_of(0.75)},
      {CndGt, {kNan, 1, 2}, 2},
      {CndGeInt, {kSignBit, 1, 2}, 2},
      {AddcUint, {kAllOnes, 1}, 1},
      {SubbUint, {1, 2}, 1},
      {AshrInt, {kSignBit, 31}, kAllOnes},
      {MulHiInt, {kAllOnes, 2}, kAllOnes},
      {MulHiUint, {kAllOnes, 2}, 1},
      {MulUint24, {0xFF000003, 0x1000005}, 15},
      {MulHiUint24, {kAllOnes, kAllOnes}, 0xFFFF},
      {MulInt24, {0x00FFFFFF, 1}, kAllOnes},
      {FfbhUint, {0}, kAllOnes},
      {FfbhInt, {0xFFF00000}, 12},
      {FfblInt, {0x50}, 4},
      {BfmInt, {4, 8}, 0xF00},
      {BfeUint, {0x12345678, 8, 32}, 0},
      {BfeUint, {0x92345678, 28, 8}, 9},
      {BfeInt, {0x00000F00, 8, 4}, kAllOnes},
      {BfiInt, {0xFF00, 0x1234, 0x5678}, 0x1278},
      {BitAlignInt, {0x11223344, 0x55667788, 8}, 0x44556677},
      {ByteAlignInt, {0x11223344, 0x55667788, 3}, 0x22334455},
      {LerpUint, {0xFF010100, 0xFE0202FF, 0x0101FE00}, 0xFF02017F},
      {SadAccumUint, {0xFF000102, 0x00FF0201, 0xFFFF}, 0x101FF},
      {SadAccumHiUint, {0xFF000102, 0x00FF0201, 0xFF000001}, 0x01000001},
      {FltToInt, {kNan}, 0},
      {FltToInt, {kInfinity}, 0x7FFFFFFF},
      {FltToUint, {bits_of(-1)}, 0},
      {UintToFlt, {0x1000003}, bits_of(0x1000004)},
      {Ubyte2Flt, {0x00FE0000}, bits_of(254)},
      {RecipIeee, {kSignBit}, kInfinity | kSignBit},
      {RecipIeee, {bits_of(0x1p127F)}, 0},
      {LogIeee, {kDenormal}, kInfinity | kSignBit},
      {ExpIeee, {bits_of(128)}, kInfinity},
  };
  for (const auto& [op, in, result] : kCases) {
    EXPECT_EQ(evaluate(op, in[0], in[1], in[2]), result)
        << fmt::format("{} {:#x} {:#x} {:#x}", info(op).name, in[0], in[1], in[2]);
  }
}

TEST(Opcodes, PackingTruncatesAndKeepsTheLowBytes) {
  EXPECT_EQ(pack_bytes({bits_of(1.99F), bits_of(255), bits_of(0x1234), bits_of(0.5)}), 0x0034FF01);
}

TEST(Opcodes, HalvesConvertAsTheHostsDo) {
  for (u32 bits = 0; bits <= 0x7C00; ++bits) {
    const float value = std::bit_cast<_Float16>(static_cast<u16>(bits));
    ASSERT_EQ(evaluate(Flt16ToFlt32, bits | 0x8000), bits_of(-value));
    const float between = value * (1 + 0x1p-11F);
    ASSERT_EQ(evaluate(Flt32ToFlt16, bits_of(between)),
              std::bit_cast<u16>(static_cast<_Float16>(between)));
  }
}

// The accuracy tests mean nothing unless the extremes really are far out.
TEST(Approximations, ReachBothEndsOfTheirBoundsAndNoFurther) {
  struct Case {
    AluOp op;
    double (*exact)(double);
    double least, most;  // of the operand
    double bound;
    bool absolute = false;
  };
  constexpr double kTurn = 2 * std::numbers::pi;
  const Case cases[] = {
      {RecipIeee, [](double x) { return 1 / x; }, 1, 1000, 0x1p-21},
      {RecipSqrtIeee, [](double x) { return 1 / std::sqrt(x); }, 1, 1000, 0x1p-21},
      {SqrtIeee, [](double x) { return std::sqrt(x); }, 1, 4, 0x1p-23, true},
      {ExpIeee, [](double x) { return std::exp2(x); }, -100, 100, 0x1p-21},
      {LogIeee, [](double x) { return std::log2(x); }, 2.5, 1000, 0x1p-21},
      {LogIeee, [](double x) { return std::log2(x); }, 0.5, 2, 0x1p-21, true},
      {Sin, [](double x) { return std::sin(kTurn * x); }, -0.5, 0.5, 0.0008, true},
      {Cos, [](double x) { return std::cos(kTurn * x); }, -0.5, 0.5, 0.0008, true},
  };
  std::mt19937 random(1);
  for (const Case& c : cases) {
    SCOPED_TRACE(info(c.op).name);
    double lowest = 0, highest = 0;
    for (int k = 0; k < 1000; ++k) {
      const float x = std::uniform_real_distribution(c.least, c.most)(random);
      const auto error = [&](u32 result) {
        return (as_float(result) - c.exact(x)) / c.bound / (c.absolute ? 1 : c.exact(x));
      };
      ASSERT_LE(std::fabs(error(evaluate(c.op, bits_of(x)))), 0.6) << x;
      lowest = std::min(lowest, error(approximate(c.op, bits_of(x), -1)));
      highest = std::max(highest, error(approximate(c.op, bits_of(x), 1)));
    }
    EXPECT_NEAR(lowest, -0.99, 0.01);
    EXPECT_NEAR(highest, 0.99, 0.01);
  }
}

// Whether any of the combinations will do, from this slot on.
bool some_swizzles_fit(AluGroup group, unsigned slot = 0) {
  if (slot == kSlots) return !check_bank_swizzles(group);
  if (!group.slots[slot]) return some_swizzles_fit(group, slot + 1);
  for (int swizzle = 0; swizzle < (slot == kTransSlot ? 4 : 6); ++swizzle) {
    group.slots[slot]->bank_swizzle = swizzle;
    if (some_swizzles_fit(group, slot + 1)) return true;
  }
  return false;
}

TEST(BankSwizzles, AreFoundExactlyWhenTryingAllWouldFindThem) {
  std::mt19937 random(1);
  std::array<int, 2> outcomes{};
  for (int round = 0; round < 150; ++round) {
    AluGroup group;
    for (unsigned slot = 0; slot < kSlots; ++slot) {
      AluInstruction& alu =
          group.slots[slot].emplace(AluInstruction{.op = random() % 2 == 0 ? Add : MulAdd});
      for (unsigned k = 0; k < alu.operands(); ++k) {
        const unsigned kind = random() % 8;
        alu.src[k] = kind == 0   ? AluSource::literal(0)
                     : kind == 1 ? AluSource::previous(0)
                                 : AluSource::gpr(random() % 5, random() % 3);
      }
    }
    const bool possible = some_swizzles_fit(group);
    ASSERT_EQ(assign_bank_swizzles(group), possible);
    ASSERT_EQ(!check_bank_swizzles(group), possible);
    ++outcomes[possible ? 1 : 0];
  }
  EXPECT_THAT(outcomes, testing::Each(testing::Gt(20)));
}

}  // namespace
}  // namespace r600cl::hw
