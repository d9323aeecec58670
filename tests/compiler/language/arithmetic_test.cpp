// The operations that the front end guards or replaces, against the host's.
#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

// Values at each power of two, and random ones of every length.
std::vector<u64> longs(u32 seed) {
  std::vector<u64> values;
  for (int bit = 0; bit < 64; ++bit) {
    const u64 power = u64{1} << bit;
    values.insert(values.end(), {power, power - 1, power + 1, -power, power + (power >> 24),
                                 power + (power >> 24) + 1, power + 3 * (power >> 24), ~power});
  }
  std::mt19937_64 random(seed);
  while (values.size() < 4096) values.push_back(random() >> random() % 64);
  std::ranges::shuffle(values, random);
  return values;
}

// `expression` is of the ulongs a and b.
void expect_same(const std::string& expression, const std::vector<u64>& a,
                 const std::vector<u64>& b, const std::function<u64(u64, u64)>& reference) {
  const Session cl;
  const Buffer first = cl.buffer(a);
  cl.launch(cl.kernel(R"(
    kernel void k(global ulong* first, global const ulong* second) {
      const ulong a = first[get_global_id(0)], b = second[get_global_id(0)];
      first[get_global_id(0)] = )" +
                          expression + ";}",
                      "k"),
            {a.size()}, {}, first, cl.buffer(b));
  const std::vector<u64> results = cl.read<u64>(first);
  for (size_t i = 0; i < a.size(); ++i) {
    ASSERT_EQ(results[i], reference(a[i], b[i])) << expression << " of " << a[i] << ", " << b[i];
  }
}

TEST(Division, OfLongsIsExact) {
  std::vector<u64> divisors = longs(2);
  std::ranges::replace(divisors, 0, 10);
  std::ranges::replace(divisors, ~u64{0}, -10);
  expect_same("a / b", longs(1), divisors, std::divides());
  expect_same("a % b", longs(1), divisors, std::modulus());
  expect_same("(long)a / (long)b", longs(1), divisors, std::divides<i64>());
  expect_same("(long)a % (long)b", longs(1), divisors, std::modulus<i64>());
}

TEST(Division, OfLongsByConstantsIsExact) {
  for (const i64 d : {7L, 10L, 4096L, 1000000007L, 0x7FFF'FFFF'FFFF'FFF1L, -3L}) {
    expect_same(fmt::format("a / (ulong){0}L ^ a % (ulong){0}L << 1 ^ "
                            "(ulong)((long)b / {0}L) << 2 ^ (ulong)((long)b % {0}L) * 9",
                            d),
                longs(1), longs(2), [d](u64 a, i64 b) {
                  return a / d ^ a % d << 1 ^ u64(b / d) << 2 ^ u64(b % d) * 9;
                });
  }
}

TEST(Division, ByZeroDoesNotHideThatTheDivisorIsZero) {
  const Session cl;
  const Buffer data =
      cl.buffer(std::vector<int>{20, 21, 22, 23, 2, 0, -2, 0, 0, 0, 0, 0, 0, 0, 0, 0});
  cl.launch(cl.kernel(R"(
    kernel void k(global int4* p) {
      const int4 a = p[0], b = p[1];
      p[2] = b != 0 ? a / b : 99;
      const long rest = (long)a.y % ((long)b.y << 32);
      p[3].x = b.y == 0 ? 77 : rest;
    })",
                      "k"),
            {1}, {1}, data);
  const std::vector<int> results = cl.read<int>(data);
  EXPECT_THAT(std::vector(&results[8], &results[13]), testing::ElementsAre(10, 99, -11, 99, 77));
}

TEST(Conversion, OfLongsToFloatRoundsOnce) {
  const auto bits = [](float x) { return std::bit_cast<u32>(x); };
  expect_same("upsample(as_uint((float)a), as_uint((float)(long)b))", longs(1), longs(2),
              [&](u64 a, i64 b) { return u64{bits(float(a))} << 32 | bits(float(b)); });
}

TEST(Conversion, OfFloatsToLongTruncates) {
  std::vector<u64> floats = longs(1);
  for (u64& x : floats) x = std::bit_cast<u32>(float(x) * 0.99F);
  const auto real = [](u64 bits) { return std::bit_cast<float>(u32(bits)); };
  expect_same("(ulong)as_float((uint)a)", floats, floats, [&](u64 a, u64) { return u64(real(a)); });
  expect_same("(long)(as_float((uint)a) * (b & 1 ? -0.5f : 0.5f))", floats, longs(2),
              [&](u64 a, u64 b) { return i64(real(a) * (b % 2 == 1 ? -0.5F : 0.5F)); });
}

TEST(Conversion, OfLongLongsKeepsAll128Bits) {
  const auto bits = [](float x) { return std::bit_cast<u32>(x); };
  const auto join = [](u64 high, u64 low) { return __uint128_t{high} << 64 | low; };
  expect_same("upsample(as_uint((float)((a + 0ULL) << 64 | b)), as_uint((float)((long)a + 0LL)))",
              longs(1), longs(2), [&](u64 a, u64 b) {
                return u64{bits(float(join(a, b)))} << 32 | bits(float(i64(a)));
              });
  expect_same("(long long)((long)a * 0x1p30f) >> (b & 63)", longs(1), longs(2),
              [](i64 a, u64 b) { return u64(__int128_t(float(a) * 0x1p30F) >> b % 64); });
}

TEST(Multiplication, OfIntsByLargeConstantsWraps) {
  expect_same("((int)(a & 0xFFFFFF) * 1103515245 + 12345) < 0", longs(1), longs(2),
              [](u32 a, u64) { return ((a & 0xFFFFFF) * 1103515245 + 12345) >> 31; });
}

TEST(Multiplication, OfTwentyFourBitsHasAllThirtyTwoOfTheProduct) {
  expect_same("upsample(mad24((int)a >> 8, (int)b >> 8, 5), mad24((uint)a >> 8, (uint)b >> 8, 5u))",
              longs(1), longs(2), [](u32 a, u32 b) {
                const u32 signed_product = u32(i32(a) >> 8) * u32(i32(b) >> 8);
                return u64{signed_product + 5} << 32 | ((a >> 8) * (b >> 8) + 5);
              });
}

// LLVM merges such tests into one of a float's class, which the front end spells out again.
TEST(FloatClasses, AreToldApartInAnyCombination) {
  std::vector<u64> floats;
  for (const u32 bits : {0, 0x0080'0000, 0x3F80'0000, 0x7F7F'FFFF, 0x7F80'0000, 0x7F80'0001,
                         0x7FC0'0000, 0x7FFF'FFFF}) {
    floats.insert(floats.end(), {bits, bits | 1U << 31});
  }
  expect_same(R"(({ const float x = as_float((uint)a);
                    (isinf(x) || x == 0) + 2 * (isnan(x) || x == -INFINITY) + 4 * isnormal(x) +
                    8 * (isfinite(x) && signbit(x)); }))",
              floats, floats, [](u32 bits, u64) {
                const auto x = std::bit_cast<float>(bits);
                return (std::isinf(x) || x == 0) + 2 * (std::isnan(x) || x == -INFINITY) +
                       4 * std::isnormal(x) + 8 * (std::isfinite(x) && std::signbit(x));
              });
}

}  // namespace
}  // namespace r600cl::test
