// Mesa's OpenGL witnesses the opcodes for doubles on CAYMAN: their slots, and the order of the
// dwords. For other chips it computes doubles with integers, which shows nothing of them.

#include <bit>
#include <cmath>

#include <gmock/gmock.h>

#include "tests/simulator/witness/opengl.h"

namespace r600cl::test {
namespace {

class Doubles : public testing::Test {
 protected:
  void SetUp() override {
    if (!shim_chip().is_cayman()) GTEST_SKIP() << "Mesa uses the opcodes on CAYMAN alone";
  }

  // Between 1/16 and 16 in size, with every bit of the fraction in use.
  static double number(u32 low, u32 high) {
    return std::bit_cast<double>(u64{(high & 0x807FFFFF) + 0x3FB00000} << 32 | low);
  }

  // `expression` is a double, of the doubles x and y. Mesa 22 cannot take doubles from buffers.
  static void expect_formula(const std::string& expression, double (*on_host)(double, double),
                             double relative_error = 0) {
    const std::vector<u32> words = run_shader(
        "double number(uint low, uint high) {"
        "  return packDouble2x32(uvec2(low, (high & 0x807FFFFFu) + 0x3FB00000u)); }",
        "double x = number(a, b), y = number(b, a);"
        "uvec2 r = unpackDouble2x32(" +
            expression + "); result[2 * i] = r.x; result[2 * i + 1] = r.y;",
        std::vector<u32>(2 * kItems));
    for (u32 i = 0; i < kItems; ++i) {
      const double expected = on_host(number(kA[i], kB[i]), number(kB[i], kA[i]));
      ASSERT_NEAR(std::bit_cast<double>(u64{words[2 * i + 1]} << 32 | words[2 * i]), expected,
                  relative_error * std::abs(expected))
          << expression << ", item " << i;
    }
  }
};

TEST_F(Doubles, TakePairsOfSlots) {
  expect_formula("x + y", [](double x, double y) { return x + y; });
  expect_formula("abs(x) - y", [](double x, double y) { return std::abs(x) - y; });
  expect_formula("min(x, y)", [](double x, double y) { return std::min(x, y); });
  expect_formula("max(x, y)", [](double x, double y) { return std::max(x, y); });
  expect_formula("fract(x)", [](double x, double) { return x - std::floor(x); });
  // Mesa 26 folds double(float(x)) to x.
  expect_formula("double(float(x) + float(y))", [](double x, double y) -> double {
    return static_cast<float>(x) + static_cast<float>(y);
  });
}

TEST_F(Doubles, AreMultipliedInFourSlots) {
  expect_formula("x * y", [](double x, double y) { return x * y; });
  expect_formula("fma(x, y, -x)", [](double x, double y) { return std::fma(x, y, -x); });
}

TEST_F(Doubles, AreCompared) {
  expect_formula("x == y ? x : -y", [](double x, double y) { return x == y ? x : -y; });
  expect_formula("x != y ? x : -y", [](double x, double y) { return x != y ? x : -y; });
  expect_formula("x < y ? x : -y", [](double x, double y) { return x < y ? x : -y; });
  expect_formula("x >= y ? x : -y", [](double x, double y) { return x >= y ? x : -y; });
}

// Mesa does not refine these.
TEST_F(Doubles, HaveRoughReciprocalsAndRoots) {
  constexpr double kRough = 0x1p-18;
  expect_formula("1.0lf / x", [](double x, double) { return 1 / x; }, kRough);
  expect_formula("sqrt(x * x)", [](double x, double) { return std::abs(x); }, kRough);
  expect_formula("inversesqrt(x * x)", [](double x, double) { return 1 / std::abs(x); }, kRough);
}

}  // namespace
}  // namespace r600cl::test
