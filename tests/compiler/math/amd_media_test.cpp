// AMD's media operations, against the formulas of their specifications.
#include <algorithm>
#include <bit>
#include <random>

#include <gtest/gtest.h>

#include "hardware/isa/floats.h"
#include "tests/compiler/math/evaluate.h"

namespace r600cl::test {
namespace {

int byte(u64 x, int i) { return static_cast<int>(x >> 8 * i & 0xFF); }

u32 sad(u64 a, u32 b, bool masked = false) {
  u32 sum = 0;
  for (int i = 0; i < 4; ++i) {
    if (!masked || byte(b, i) != 0) sum += std::abs(byte(a, i) - byte(b, i));
  }
  return sum;
}

u32 average(u32 a, u32 b, u32 c) {
  u32 result = 0;
  for (int i = 0; i < 4; ++i) result += (byte(a, i) + byte(b, i) + (byte(c, i) & 1U)) / 2 << 8 * i;
  return result;
}

template <class T>
T field(T value, u32 offset, u32 width) {
  if (width == 0) return 0;
  if (offset + width >= 32) return value >> offset;
  return static_cast<T>(value << (32 - offset - width)) >> (32 - width);
}

u64 join(u64 high, u32 low) { return high << 32 | low; }

u64 four_sads(u64 a, u32 b, u64 sums, bool masked) {
  u64 result = 0;
  for (int i = 0; i < 4; ++i) {
    result |= (((sums >> 16 * i) + sad(a >> 8 * i, b, masked)) & 0xFFFF) << 16 * i;
  }
  return result;
}

template <class T>
T ranked(int rank, u32 a, u32 b, u32 c) {
  std::array all{static_cast<T>(a), static_cast<T>(b), static_cast<T>(c)};
  std::ranges::sort(all);
  return all.at(rank);
}

u64 distance(i64 a, i64 b) { return std::abs(a - b); }

struct Function {
  Expression expression;
  u64 (*reference)(u32 a, u32 b, u32 c);
};

#define REFERENCE(...)                                                                \
  []([[maybe_unused]] u32 a, [[maybe_unused]] u32 b, [[maybe_unused]] u32 c) -> u64 { \
    return __VA_ARGS__;                                                               \
  }

constexpr Type kUint{"uint", 32};
constexpr Type kUlong{"ulong", 64};

void expect_right(const std::vector<Function>& functions, unsigned width) {
  std::vector<Operand> operands{{kUint, "a", {}}, {kUint, "b", {}}, {kUint, "c", {}}};
  std::mt19937 random(width);
  for (Operand& operand : operands) {
    operand.values = sample_integers(kUint, 1000);
    std::ranges::shuffle(operand.values, random);
  }
  std::vector<Expression> expressions;
  for (const Function& function : functions) expressions.push_back(function.expression);
  const std::vector<Column> results = evaluate(operands, expressions, width, "-Werror");
  for (size_t k = 0; k < functions.size(); ++k) {
    const auto& [expression, reference] = functions[k];
    for (size_t row = 0; row < results[k].size(); ++row) {
      const u32 a = operands[0].values[row], b = operands[1].values[row],
                c = operands[2].values[row];
      ASSERT_EQ(results[k][row], expression.type.wrap(reference(a, b, c)))
          << expression.text << " of " << a << ", " << b << ", " << c;
    }
  }
}

TEST(AmdMediaOperations, OnScalarsAndVectors) {
  // clang-format off
  const std::vector<Function> functions{
      {{kUint, "amd_bitalign(a, b, c)"}, REFERENCE(join(a, b) >> (c & 31))},
      {{kUint, "amd_bytealign(a, b, c)"}, REFERENCE(join(a, b) >> (c & 3) * 8)},
      {{kUint, "amd_lerp(a, b, c)"}, REFERENCE(average(a, b, c))},
      {{kUint, "amd_sad(a, b, c)"}, REFERENCE(c + sad(a, b))},
      {{kUint, "amd_sadhi(a, b, c)"}, REFERENCE(c + (sad(a, b) << 16))},
      {{kFloat, "amd_unpack0(a) - amd_unpack1(b)"}, REFERENCE(hw::bits_of(byte(a, 0) - byte(b, 1)))},
      {{kFloat, "amd_unpack2(a) - amd_unpack3(b)"}, REFERENCE(hw::bits_of(byte(a, 2) - byte(b, 3)))},
      {{kUint, "amd_bfe(a, b, c)"}, REFERENCE(field(a, b & 31, c & 31))},
      {{kInt, "amd_bfe(as_int$(a), b, c)"}, REFERENCE(field<i32>(a, b & 31, c & 31))},
      {{kUint, "amd_bfm(a, b)"}, REFERENCE(((1U << (a & 31)) - 1) << (b & 31))},
      {{kUint, "amd_msad(a, b, c)"}, REFERENCE(c + sad(a, b, true))},
      {{kUint, "amd_sadw(a, b, c)"}, REFERENCE(c + distance(a >> 16, b >> 16) + distance(a & 0xFFFF, b & 0xFFFF))},
      {{kUint, "amd_sadd(a, b, c)"}, REFERENCE(c + distance(a, b))},
      {{kUlong, "amd_qsad(upsample(a, b), c, upsample(b, a))"}, REFERENCE(four_sads(join(a, b), c, join(b, a), false))},
      {{kUlong, "amd_mqsad(upsample(a, b), c, upsample(b, a))"}, REFERENCE(four_sads(join(a, b), c, join(b, a), true))},
      {{kUint, "amd_min3(a, b, c)"}, REFERENCE(ranked<u32>(0, a, b, c))},
      {{kInt, "amd_max3(as_int$(a), as_int$(b), as_int$(c))"}, REFERENCE(ranked<i32>(2, a, b, c))},
      {{kUint, "amd_median3(a, b, c)"}, REFERENCE(ranked<u32>(1, a, b, c))},
      {{kFloat, "amd_median3(convert_float$(a), convert_float$(b), convert_float$(c))"}, REFERENCE(hw::bits_of(ranked<float>(1, a, b, c)))},
      {{kUint, "popcnt(a)"}, REFERENCE(std::popcount(a))},
  };
  // clang-format on
  for (const unsigned width : {1, 3}) expect_right(functions, width);
}

TEST(AmdMediaOperations, AcrossAVectorAndWithConstants) {
  // clang-format off
  expect_right({
      {{kUint, "amd_sad4((uint4)(a, b, c, 0), (uint4)(b, c, a, a), c)"}, REFERENCE(c + sad(a, b) + sad(b, c) + sad(c, a) + sad(0, a))},
      {{kUint, "amd_pack((float4)(a & 255, b & 1023, 7.9f, c >> 24))"}, REFERENCE((a & 255) | (b & 255) << 8 | 7 << 16 | (c & 0xFF000000))},
      {{kUint, "amd_pack((float4)(1.5f, 255.9f, 256, 0x1234)) + a"}, REFERENCE(0x3400FF01 + a)},
      {{kUint, "amd_pack(-(float4)(-(float)(a >> 8), (int)(b | 0xFFFF0000), -3, -(float)(c & 511)))"}, REFERENCE((a >> 8 & 255) | (-b & 255) << 8 | 3 << 16 | c << 24)},
      {{kFloat, "(float)amd_bfe(a, 40, 8)"}, REFERENCE(hw::bits_of(byte(a, 1)))},
      {{kUint, "amd_bfe(a, 28, 8) + amd_bfe(b, 3, 32) + (amd_bfe(c, 33, 37) >> 1)"}, REFERENCE((a >> 28) + (c >> 2 & 15))},
      {{kInt, "amd_bfe((int)a, 28, 8) + amd_bfe((int)b, 3, 0)"}, REFERENCE(static_cast<i32>(a) >> 28)},
  }, 1);
  // clang-format on
}

}  // namespace
}  // namespace r600cl::test
