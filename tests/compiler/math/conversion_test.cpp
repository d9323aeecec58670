// convert_* between all types, and the loads and stores of halves, in every rounding mode.
#include <algorithm>
#include <cfloat>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hardware/isa/floats.h"
#include "tests/compiler/math/evaluate.h"

namespace r600cl::test {
namespace {

using hw::as_float;
using hw::bits_of;
using Real = long double;  // holds any 64-bit integer

struct Rounding {
  std::string_view suffix;
  Real (*to_whole)(Real);
};

constexpr auto kRoundings =
    std::to_array<Rounding>({{"_rte", rintl}, {"_rtz", truncl}, {"_rtp", ceill}, {"_rtn", floorl}});
constexpr Rounding kDefaultToFloat{"", rintl};
constexpr Rounding kDefaultToInteger{"", truncl};

std::vector<Rounding> all_roundings(const Rounding& unnamed) {
  std::vector<Rounding> all(kRoundings.begin(), kRoundings.end());
  all.push_back(unnamed);
  return all;
}

// To a format with that many significant bits, and denormals below 2^least_exponent.
Real round_to(int digits, int least_exponent, Real value, const Rounding& rounding) {
  if (value == 0 || !std::isfinite(value)) return value;
  const int last_place = std::max(std::ilogb(value), least_exponent) + 1 - digits;
  return std::ldexp(rounding.to_whole(std::ldexp(value, -last_place)), last_place);
}

// Around each end of an integer type, and around halves of every size.
Column sample_floats(size_t others) {
  std::vector<float> values{0, FLT_MIN, FLT_MAX, INFINITY, NAN, 65504, 65520, 0x1.8p-24};
  for (const int power : {-25, -24, -14, -1, 0, 7, 8, 15, 16, 23, 24, 31, 32, 63, 64}) {
    for (const float step : {-1.5F, -1.0F, -0.5F, 0.0F, 0.5F})
      values.push_back(std::ldexp(1.0F, power) + step);
  }
  std::mt19937 random(1);
  for (size_t k = 0; k < others / 6; ++k) {
    const u32 significand = (random() >> 8) | 1U << 23;
    const unsigned zeros = random() % 24;
    values.push_back(
        std::ldexp(significand >> zeros << zeros, static_cast<int>(random() % 96) - 52));
  }
  Column column;
  for (const float value : values) {
    for (const float near : {std::nextafter(value, 0.0F), value, std::nextafter(value, INFINITY)}) {
      if (std::fpclassify(near) != FP_SUBNORMAL)
        column.insert(column.end(), {bits_of(near), bits_of(-near)});
    }
  }
  return column;
}

// Empty where the result is undefined.
using Reference = std::function<std::optional<u64>(u64)>;

class Conversions {
 public:
  void add(const Type& to, std::string_view suffix, Reference reference) {
    expressions_.push_back({to, fmt::format("convert_{}${}(x)", to.name, suffix)});
    references_.push_back(std::move(reference));
  }

  void check(const Type& from, const Column& values, unsigned width) const {
    const std::vector<Column> results = evaluate({{from, "x", values}}, expressions_, width);
    for (size_t k = 0; k < results.size(); ++k) {
      for (size_t row = 0; row < values.size(); ++row) {
        const u64 expected = references_[k](values[row]).value_or(results[k][row]);
        if (results[k][row] == expected) continue;
        ADD_FAILURE() << fmt::format("{} of {}{} {:#x} is {:#x}, not {:#x}", expressions_[k].text,
                                     from.name, width_suffix(width), values[row], results[k][row],
                                     expected);
        break;
      }
    }
  }

 private:
  std::vector<Expression> expressions_;
  std::vector<Reference> references_;
};

void check_from_float(const Type& to, size_t count, unsigned width) {
  Conversions conversions;
  for (const Rounding& rounding : all_roundings(kDefaultToInteger)) {
    const auto whole = [=](u64 bits) { return rounding.to_whole(as_float(bits)); };
    conversions.add(to, rounding.suffix, [=](u64 bits) -> std::optional<u64> {
      if (whole(bits) >= to.least() && whole(bits) <= to.most()) return to.wrap(whole(bits));
      return std::nullopt;
    });
    conversions.add(to, fmt::format("_sat{}", rounding.suffix), [=](u64 bits) -> u64 {
      return std::isnan(as_float(bits))
                 ? 0
                 : to.saturate(std::clamp<Real>(whole(bits), -0x1p70, 0x1p70));
    });
  }
  conversions.check(kFloat, sample_floats(count), width);
}

// A rounding mode changes nothing between integers, so the short run names none.
void check_from_integer(const Type& from, size_t count, unsigned width,
                        std::span<const Rounding> between_integers) {
  Conversions conversions;
  for (const Rounding& rounding : all_roundings(kDefaultToFloat)) {
    conversions.add(kFloat, rounding.suffix, [=](u64 bits) {
      return bits_of(round_to(FLT_MANT_DIG, 0, from.value_of(bits), rounding));
    });
  }
  for (const Type& to : kIntegerTypes) {
    for (const Rounding& rounding : between_integers) {
      conversions.add(to, rounding.suffix, [=](u64 bits) { return to.wrap(from.value_of(bits)); });
      conversions.add(to, fmt::format("_sat{}", rounding.suffix),
                      [=](u64 bits) { return to.saturate(from.value_of(bits)); });
    }
  }
  conversions.check(from, sample_integers(from, count), width);
}

TEST(Conversion, FromFloat) {
  for (const Type& to : kIntegerTypes) check_from_float(to, 1000, 1);
}

TEST(Conversion, FromIntegers) {
  for (const Type& from : kIntegerTypes) check_from_integer(from, 500, 1, {&kDefaultToInteger, 1});
}

TEST(LongConversion, BetweenAllTypesAtEveryWidth) {
  for (const unsigned width : kWidths) {
    const size_t count = width == 1 ? 100'000 : 1000;
    for (const Type& type : kIntegerTypes) {
      check_from_float(type, count, width);
      check_from_integer(type, count, width, {&kDefaultToInteger, 1});
      if (width <= 3) check_from_integer(type, 100, width, kRoundings);
    }
  }
}

constexpr Real kLargestHalf = 65504;

Real value_of_half(u16 bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 0x3FF;
  const Real special = fraction == 0 ? INFINITY : NAN;
  const Real size = exponent == 31 ? special
                                   : std::ldexp(fraction + (exponent == 0 ? 0 : 0x400),
                                                std::max(exponent, 1) - 25);
  return bits >> 15 != 0 ? -size : size;
}

Real round_to_half(Real value, const Rounding& rounding) {
  const Real result = round_to(11, -14, value, rounding);
  if (std::isinf(value) || !(std::fabs(result) > kLargestHalf)) return result;
  const bool outward = rounding.to_whole(std::copysign(0.75L, value)) != 0;
  return std::copysign(outward ? INFINITY : kLargestHalf, value);
}

bool same(Real a, Real b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

struct HalfAccess {
  std::string_view space;
  unsigned width;
  bool aligned;

  unsigned stride() const { return aligned && width == 3 ? 4 : width; }

  // Each work-item has `stride` halves and floats. `statement` reaches its halves as vector `at` of
  // `halves`, which is a copy unless the space is that of the argument.
  std::string source(std::string_view statement) const {
    const bool is_copy = space == "local" || space == "private";
    const std::string_view copy =
        space == "local" ? "local ushort16 copy[64]; const size_t at = get_local_id(0);"
                         : "ushort16 copy[2]; const size_t at = id % 2;";
    return fmt::format(R"(
        #define vload(at, p) (p)[at]
        #define vstore(value, at, p) (p)[at] = (value)
        #define EACH for (int k = 0; k < {stride}; ++k)
        kernel void test({argument} ushort* bits, global float* all_floats) {{
          const size_t id = get_global_id(0);
          global float* floats = all_floats + id * {stride};
          {declare}
          {space} half* halves = ({space} half*){target};
        #if {is_copy}
          EACH (({space} ushort*)copy)[at * {stride} + k] = bits[id * {stride} + k];
        #endif
          {statement};
        #if {is_copy}
          EACH bits[id * {stride} + k] = (({space} ushort*)copy)[at * {stride} + k];
        #endif
        }})",
                       fmt::arg("stride", stride()),
                       fmt::arg("argument", is_copy ? "global" : space), fmt::arg("space", space),
                       fmt::arg("declare", is_copy ? copy : "const size_t at = id;"),
                       fmt::arg("target", is_copy ? "copy" : "bits"),
                       fmt::arg("is_copy", is_copy ? 1 : 0), fmt::arg("statement", statement));
  }

  void run(const std::string& statement, std::vector<u16>& halves,
           std::vector<float>& floats) const {
    constexpr size_t kWorkGroupSize = 64;
    const size_t count =
        round_up(std::max(halves.size(), floats.size()), kWorkGroupSize * stride());
    halves.resize(count, kUntouched);
    floats.resize(count);
    const Session& cl = session();
    const Buffer half_buffer = cl.buffer(halves), float_buffer = cl.buffer(floats);
    cl.launch(cl.kernel(source(statement), "test"), {count / stride()}, {kWorkGroupSize},
              half_buffer, float_buffer);
    halves = cl.read<u16>(half_buffer);
    floats = cl.read<float>(float_buffer);
  }

  static constexpr u16 kUntouched = 0x1234;
};

void check_load(const HalfAccess& access) {
  const std::string statement = fmt::format("vstore{0}(vload{1}_half{0}(at, halves), 0, floats)",
                                            width_suffix(access.width), access.aligned ? "a" : "");
  std::vector<u16> halves(1 << 16);
  std::iota(halves.begin(), halves.end(), 0);
  std::vector<float> floats;
  access.run(statement, halves, floats);
  for (size_t k = 0; k < halves.size(); ++k) {
    if (k % access.stride() < access.width && !same(floats[k], value_of_half(halves[k]))) {
      FAIL() << fmt::format("{}, {}: {:#x} gives {:a}", statement, access.space, halves[k],
                            floats[k]);
    }
  }
}

void check_store(const HalfAccess& access, const Rounding& rounding, size_t count) {
  const std::string statement =
      fmt::format("vstore{1}_half{0}{2}(vload{0}(0, floats), at, halves)",
                  width_suffix(access.width), access.aligned ? "a" : "", rounding.suffix);
  std::vector<float> floats{FLT_TRUE_MIN, -FLT_TRUE_MIN};
  for (const u64 bits : sample_floats(count)) floats.push_back(as_float(bits));
  std::vector<u16> halves;
  access.run(statement, halves, floats);
  for (size_t k = 0; k < halves.size(); ++k) {
    const bool stored = k % access.stride() < access.width;
    if (stored ? !same(value_of_half(halves[k]), round_to_half(floats[k], rounding))
               : halves[k] != HalfAccess::kUntouched) {
      FAIL() << fmt::format("{}, {}: {:a} gives {:#x}", statement, access.space, floats[k],
                            halves[k]);
    }
  }
}

TEST(Half, EveryValueLoads) {
  check_load({"global", 1, false});
  check_load({"constant", 4, true});
  check_load({"local", 3, true});
  check_load({"private", 1, true});
}

TEST(Half, StoresRound) {
  for (const Rounding& rounding : all_roundings(kDefaultToFloat))
    check_store({"global", 1, false}, rounding, 4000);
  check_store({"global", 3, true}, kDefaultToFloat, 100);
  check_store({"private", 2, false}, kDefaultToFloat, 100);
  check_store({"local", 1, true}, kDefaultToFloat, 100);
}

TEST(LongHalf, EveryFormInEverySpace) {
  for (const std::string_view space : {"global", "constant", "local", "private"}) {
    for (const unsigned width : kWidths) {
      for (const bool aligned : {false, true}) {
        check_load({space, width, aligned});
        if (space == "constant") continue;
        for (const Rounding& rounding : all_roundings(kDefaultToFloat)) {
          check_store({space, width, aligned}, rounding, width == 1 ? 100'000 : 1000);
        }
      }
    }
  }
}

}  // namespace
}  // namespace r600cl::test
