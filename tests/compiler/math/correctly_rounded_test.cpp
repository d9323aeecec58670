// -cl-fp32-correctly-rounded-divide-sqrt, against the host's IEEE 754 arithmetic.
#include <cfloat>
#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "hardware/isa/floats.h"
#include "tests/compiler/math/evaluate.h"

namespace r600cl::test {
namespace {

using hw::as_float;
using hw::bits_of;

constexpr const char* kOption = "-cl-fp32-correctly-rounded-divide-sqrt";

float flushed(u64 bits) { return as_float(hw::flush_denormal(bits)); }

// A double has more than twice a float's digits, so rounding twice does no harm.
testing::AssertionResult is_rounded(u64 result, double exact) {
  const float wanted = std::abs(exact) < FLT_MIN ? std::copysign(0, exact) : exact;
  if (std::isnan(wanted) ? std::isnan(as_float(result)) : result == bits_of(wanted)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << std::hex << result << " for " << bits_of(wanted);
}

void expect_rounded(const Column& x, const Column& y, unsigned width) {
  const std::vector<Column> results =
      evaluate({{kFloat, "x", x}, {kFloat, "y", y}},
               {{kFloat, "x / y"}, {kFloat, "sqrt(x)"}, {kFloat, "x / 41.0f"}}, width, kOption);
  for (size_t k = 0; k < x.size(); ++k) {
    const double a = flushed(x[k]);
    ASSERT_TRUE(is_rounded(results[0][k], a / flushed(y[k]))) << x[k] << " / " << y[k];
    ASSERT_TRUE(is_rounded(results[1][k], std::sqrt(a))) << "sqrt of " << x[k];
    ASSERT_TRUE(is_rounded(results[2][k], a / 41)) << x[k] << " / 41";
  }
}

TEST(ExactResults, CorrectlyRoundedAtTheEndsOfRanges) {
  Column edges;
  for (const u32 exponent : {0, 1, 2, 126, 127, 128, 253, 254, 255}) {
    for (const u32 fraction : {0, 1, 0x400000, 0x7FFFFE, 0x7FFFFF}) {
      for (const u32 sign : {0U, hw::kSignBit}) edges.push_back(sign | exponent << 23 | fraction);
    }
  }
  Column x, y;
  for (const u64 edge : edges) {
    x.insert(x.end(), edges.size(), edge);
    y.insert(y.end(), edges.begin(), edges.end());
  }
  expect_rounded(x, y, 3);
}

TEST(ExactResults, CorrectlyRoundedAnywhere) {
  std::mt19937 random(1);
  Column x(1 << 17), y(x.size());
  std::ranges::generate(x, std::ref(random));
  std::ranges::generate(y, std::ref(random));
  expect_rounded(x, y, 1);
}

TEST(LongAccuracy, CorrectlyRoundedForEverySignificand) {
  std::mt19937 random(2);
  Column x(1 << 20), y(x.size());
  for (u32 next = bits_of(1); next < bits_of(4);) {
    std::ranges::generate(x, [&] { return next++; });
    std::ranges::generate(y, [&] { return bits_of(1) + (random() >> 9); });
    expect_rounded(x, y, 1);
  }
}

}  // namespace
}  // namespace r600cl::test
