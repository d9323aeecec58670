// Results that programs count on, although an error bound alone would let them be off.
#include <cfloat>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hardware/isa/floats.h"
#include "tests/compiler/math/evaluate.h"

namespace r600cl::test {
namespace {

using hw::as_float;
using hw::bits_of;

struct Case {
  float x, y, result;
};

void expect_exact(const std::string& expression, const std::vector<Case>& cases,
                  const std::string& options = "") {
  std::vector<Operand> operands{{kFloat, "x", {}}, {kFloat, "y", {}}};
  for (const Case& c : cases) {
    operands[0].values.push_back(bits_of(c.x));
    operands[1].values.push_back(bits_of(c.y));
  }
  const Column results = evaluate(operands, {{kFloat, expression}}, 1, options).front();
  for (size_t k = 0; k < cases.size(); ++k) {
    ASSERT_EQ(results[k], bits_of(cases[k].result)) << fmt::format(
        "{} of {}, {} is {}", expression, cases[k].x, cases[k].y, as_float(results[k]));
  }
}

TEST(ExactResults, QuotientsThatAFloatCanHold) {
  std::vector<Case> cases;
  for (int divisor = 1; divisor < 4096; divisor += 37) {
    for (int quotient = -4095; quotient < 4096; quotient += 91) {
      cases.push_back({static_cast<float>(divisor * quotient), static_cast<float>(divisor),
                       static_cast<float>(quotient)});
    }
  }
  expect_exact("x / y", cases);
}

TEST(ExactResults, QuotientsByConstants) {
  for (const int divisor : {3, 7, 10, 41, 255}) {
    std::vector<Case> cases;
    for (int quotient = 0; quotient < 1024; ++quotient) {
      cases.push_back({static_cast<float>(divisor * quotient), 0, static_cast<float>(quotient)});
    }
    expect_exact(fmt::format("x / {}.0f", divisor), cases);
  }
}

TEST(ExactResults, PowersOfTwo) {
  std::vector<Case> powers, logarithms;
  for (int n = -126; n <= 127; ++n) {
    powers.push_back({2, static_cast<float>(n), std::ldexp(1.0F, n)});
    logarithms.push_back({std::ldexp(1.0F, n), 0, static_cast<float>(n)});
  }
  expect_exact("exp2(y)", powers);
  expect_exact("pow(x, y)", powers);
  expect_exact("log2(x)", logarithms);
}

TEST(ExactResults, SquaresAndFirstPowers) {
  std::vector<Case> cases;
  for (int n = -100; n <= 100; ++n) {
    const auto x = static_cast<float>(n);
    cases.insert(cases.end(), {{x, 1, x}, {x, 2, x * x}});
  }
  expect_exact("pow(x, y)", cases);
  expect_exact("pown(x, (int)y)", cases);
}

// From C99's annex F and section 7.5.1 of OpenCL 1.1. The sweep covers zeros, infinities and NaNs.
TEST(ExactResults, PrescribedValues) {
  constexpr float kPi = std::numbers::pi;
  for (const char* name :
       {"exp", "exp2", "exp10", "cos", "cosh", "cospi", "erfc", "half_exp", "half_cos"}) {
    expect_exact(fmt::format("{}(x)", name), {{0, 0, 1}, {-0.0F, 0, 1}});
  }
  for (const char* name : {"tanh", "erf"}) {
    expect_exact(fmt::format("{}(x)", name), {{INFINITY, 0, 1}, {-INFINITY, 0, -1}});
  }
  expect_exact("expm1(x)", {{-INFINITY, 0, -1}});
  expect_exact("erfc(x)", {{-INFINITY, 0, 2}});
  expect_exact("atan(x)", {{INFINITY, 0, kPi / 2}, {-INFINITY, 0, -kPi / 2}});
  expect_exact("atanpi(x)", {{INFINITY, 0, 0.5}, {-INFINITY, 0, -0.5}});
  expect_exact(
      "atan2(x, y)",
      {{0, -0.0F, kPi}, {-0.0F, -1, -kPi}, {1, 0, kPi / 2}, {INFINITY, INFINITY, kPi / 4}});
  expect_exact("atan2pi(x, y)",
               {{0, -0.0F, 1}, {-1, 0, -0.5}, {1, -INFINITY, 1}, {INFINITY, -INFINITY, 0.75}});
  expect_exact("pow(x, y)", {{NAN, 0, 1}, {1, NAN, 1}, {-1, INFINITY, 1}, {-1, 3, -1}});
  expect_exact("powr(x, y)", {{7, 0, 1}, {1, 1e30, 1}});
  expect_exact("hypot(x, y)", {{0.1, 0, 0.1}, {-0.0F, -7, 7}});
}

TEST(ExactResults, HalfPrecisionAnglesBeyondTheRangeStillGiveNumbers) {
  std::vector<Case> cases;
  for (int n = 16; n <= 127; ++n) cases.push_back({std::ldexp(1.0234F, n), 0, 1});
  for (const char* test :
       {"fabs(half_sin(x)) <= 1", "fabs(half_cos(-x)) <= 1", "!isnan(half_tan(x))"}) {
    expect_exact(fmt::format("(float)({})", test), cases);
  }
}

// LLVM takes |y| >= -FLT_MIN for y != 0, and does not always flush a denormal constant.
TEST(ExactResults, WithConstantsAtTheBottomOfTheRange) {
  expect_exact("FLT_MIN / y", {{0, 0, INFINITY}, {0, -0.0F, -INFINITY}, {0, 1, FLT_MIN}});
  expect_exact("normalize((float4)(0x1p-149f, y, y, y)).x", {{0, 0, 0}});
}

// The library's own arithmetic must not be relaxed along with the program's.
TEST(ExactResults, SurviveFastRelaxedMath) {
  const std::string options = "-cl-fast-relaxed-math";
  expect_exact("exp2(x)", {{10, 0, 1024}, {-3, 0, 0.125}}, options);
  expect_exact("cospi(x)", {{1, 0, -1}, {1000, 0, 1}}, options);
  expect_exact("fmod(x, y)", {{1e10, 7, 4}}, options);
  expect_exact("fma(x, x, y)", {{4097, -16785408, 1}}, options);
}

}  // namespace
}  // namespace r600cl::test
