// Mesa's OpenCL driver, on the shim, computes what the host computes.

#include "tests/harness/opencl.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/files.h"
#include "tests/simulator/witness/witness.h"

namespace r600cl::test {
namespace {

// OpenCL C's built-ins, so that the host can compile a kernel's text too.
using std::max, std::min, std::floor, std::ceil, std::trunc, std::rint, std::fabs, std::fmin,
    std::fmax, std::fma;
u32 as_uint(float value) { return std::bit_cast<u32>(value); }
u32 rotate(u32 value, u32 by) { return std::rotl(value, static_cast<int>(by % 32)); }
u32 clz(u32 value) { return std::countl_zero(value); }
u32 popcount(u32 value) { return std::popcount(value); }
u32 mul_hi(u32 a, u32 b) { return u64{a} * b >> 32; }
u32 mul_hi(int a, int b) { return i64{a} * b >> 32; }

// A function of two operands, as text for Mesa and as code for the host.
struct Formula {
  const char* name;
  const char* text;
  u32 (*on_host)(u32 a, u32 b);
};

#define FORMULA(name, ...)                                       \
  {                                                              \
    #name, #__VA_ARGS__, [](u32 a, u32 b) -> u32 { __VA_ARGS__ } \
  }

// clang-format off
// NOLINTBEGIN: this is OpenCL C as well
const auto kFormulas = std::to_array<Formula>({
    FORMULA(adds, return (a + b) ^ (a - b) ^ -b;),
    FORMULA(bitwise, return (a & b) + (a | ~b) + ((a & 0xF0F0) | (b & ~0xF0F0));),
    FORMULA(shifts, return (a << (b & 31)) + (a >> (b & 31)) * 3 + ((int)a >> (b & 31));),
    FORMULA(rotates, return rotate(a, b) + rotate(a, 5u);),
    FORMULA(fields, return (a >> 7 & 0x1FF) + ((int)(b << 9) >> 20) + (signed char)a + (short)b;),
    FORMULA(bit_counts, return clz(a) | popcount(b) << 8;),
    FORMULA(multiplies, return a * b + mul_hi(a, b) * 5 + mul_hi((int)a, (int)b);),
    FORMULA(multiplies_24_bits, return (a & 0xFFFFFF) * (b & 0xFFFFFF) + a;),
    FORMULA(products_of_24_bits, u64 x = (u64)(a >> 8) * (b >> 8); return x >> 32 ^ x;),
    FORMULA(signed_24_bits,
            int x = (int)a >> 8, y = (int)b >> 8;
            return (u32)((u64)((i64)x * y) >> 32) ^ (u32)x * (u32)(y >> 1) ^
                   ((u32)(x >> 1) * (u32)y + a);),
    FORMULA(divides, return a / (b | 1) * 7 + a % (b | 1);),
    FORMULA(divides_signed, return (int)a / ((int)(b << 2) | 2) * 7u + (int)a % 1000;),
    FORMULA(compares, return (a < b) | (a == b) << 1 | ((int)a >= (int)b) << 2 | (a != 1) << 3;),
    FORMULA(bounds, return (u32)min((int)a, (int)b) * 3 + max((int)a, 7) + min(a, b) * max(a, 9u);),
    FORMULA(carries, u64 x = ((u64)a << 32 | b) + ((u64)b << 32 | a) - 77; return x >> 32 ^ x;),
    FORMULA(borrows, return (((u64)a << 32 | b) - ((u64)b << 32 | a)) >> 32;),
    FORMULA(long_products, u64 x = ((u64)a << 20 | b) * (b + 3UL); return x >> (a & 63) ^ x >> 32;),
    FORMULA(converts_to_float, return as_uint((float)a) ^ as_uint((float)(int)b) >> 1;),
    FORMULA(converts_from_float, return (int)((int)a * 0.001f) + (u32)(b * 0.37f);),
    FORMULA(float_arithmetic, float x = (int)a, y = b; return as_uint((x + y) * (y - 0.3f));),
    FORMULA(float_modifiers, float x = (int)a, y = (int)b; return as_uint(-fabs(x) * -y + 1);),
    FORMULA(float_rounding,
            float x = (short)a * 0.125f;
            return (int)(floor(x) + 3 * ceil(x) + 5 * trunc(x) + 7 * rint(x)) + b;),
    FORMULA(float_choices,
            float x = (int)a, y = (int)b;
            return as_uint(x > y ? fmin(x, 5e8f) : x == y ? 0.5f : fmax(y, -3.0f));),
    FORMULA(float_bounds,
            float x = (int)a, y = (int)b, z = a ^ b;
            return as_uint(x > y ? x : y) ^ as_uint(z < y ? z : y) >> 1;),
    FORMULA(float_tests,
            float x = (int)a, y = (int)b;
            return (x >= y ? a : 3) + (x != y ? b : 5) + (x == y ? 7 : a);),
    FORMULA(float_tests_as_floats,
            float x = (int)a, y = (int)b;
            return as_uint(x == y ? 1.0f : 0) ^ as_uint(x > y ? 1.0f : 0) >> 1 ^
                   as_uint(x >= 2 * y ? 1.0f : 0) >> 2 ^ as_uint(x != -y ? 1.0f : 0) >> 3;),
    FORMULA(selects_by_sign,
            float x = (int)a * 0.5f, y = (int)b * 0.5f;
            return as_uint(x == 0 ? y : 1.5f) ^ as_uint(x > 0 ? 2.5f : y) >> 1 ^
                   as_uint(y >= 0 ? x + 1 : 3.5f) >> 2 ^ ((int)b > 0 ? a : 77);),
    FORMULA(fuses, float x = (int)a, y = b; return as_uint(fma(x, y, 1 - x * y));),
    FORMULA(branches,
            if (a & 1) { if (b & 2) return a / (b | 1); b = b % (a | 3); }
            else if (b & 4) a = b / (a | 5);
            return a - b;),
    FORMULA(loops, while (b != 0) { u32 rest = a % b; a = b; b = rest; } return a;),
    FORMULA(nested_loops,
            u32 sum = 0;
            for (u32 i = 0; i < a % 7; ++i) {
              for (u32 j = 0; j < b % 11; ++j) {
                sum = sum * 33 + i * j + 1;
                if (sum % 13 == 5) break;
              }
              sum ^= a;
            }
            return sum;),
    FORMULA(private_array,
            u32 table[8];
            for (u32 i = 0; i < 8; ++i) table[i] = a * (i + 1);
            table[a % 7] = b;  /* LLVM loses a store to the last element */
            return table[b % 8] + table[b / 8 % 8];),
});
// NOLINTEND
// clang-format on

// One program holds all the kernels, as Mesa takes long over each build.
std::string whole_source() {
  std::string source = read_file(source_path("tests/simulator/witness/kernels.cl"));
  for (const Formula& formula : kFormulas) {
    source += fmt::format("FORMULA({}, {})\n", formula.name, formula.text);
  }
  return source;
}

class MesaOpenCl : public testing::Test {
 protected:
  // The first argument is the result, of `count` elements.
  template <class T = u32, class... Arguments>
  std::vector<T> run(const char* name, u32 count, const Arguments&... arguments) {
    const Buffer result = cl.buffer(std::vector<T>(count));
    cl.launch(Kernel(create(clCreateKernel, program, name)), global, local, result, arguments...);
    return cl.read<T>(result);
  }

  static const Session& session() {
    static const Session& kSession = *new Session(find_devices("Clover").front());
    return kSession;
  }
  static cl_program built() {
    static const Program& kProgram = *new Program(session().program(whole_source()));
    return kProgram;
  }

  const Session& cl = session();
  cl_program program = built();
  Buffer a = cl.buffer(kA);
  Buffer b = cl.buffer(kB);
  Range global{kItems};
  Range local{kGroupItems};
};

TEST_F(MesaOpenCl, FindsTheShimsCard) {
  EXPECT_THAT(query<std::string>(clGetDeviceInfo, cl.device(), CL_DEVICE_NAME),
              testing::StartsWith(fmt::format("AMD {} ", shim_chip().name)));
}

class MesaFormula : public MesaOpenCl, public testing::WithParamInterface<size_t> {};

TEST_P(MesaFormula, GivesTheHostsResult) {
  const Formula& formula = kFormulas[GetParam()];
  local = {64};  // Mesa allows larger groups than CEDAR has registers for
  EXPECT_EQ(run(formula.name, kItems, a, b),
            tabulate(kItems, [&](u32 i) { return formula.on_host(kA[i], kB[i]); }));
}

INSTANTIATE_TEST_SUITE_P(All, MesaFormula, testing::Range<size_t>(0, kFormulas.size()),
                         [](const auto& test) { return kFormulas[test.param].name; });

TEST_F(MesaOpenCl, ApproximatesTheTranscendentals) {
  const auto x = tabulate(kItems, [](u32 i) { return 0.03125F * static_cast<float>(i + 1); });
  const auto result = run<float>("approximates", 8 * kItems, cl.buffer(x));
  for (u32 i = 0; i < kItems; ++i) {
    const float at = x[i];
    const std::array expected = {1 / at,        std::sqrt(at), 1 / std::sqrt(at), std::exp2(at),
                                 std::log2(at), std::sin(at),  std::cos(at)};
    for (u32 n = 0; n < expected.size(); ++n) {
      const double bound = n < 5 ? 2e-6 * max(1.0F, fabs(expected[n])) : 1e-3;
      ASSERT_NEAR(result[8 * i + n], expected[n], bound) << "function " << n << " of " << at;
    }
  }
}

TEST_F(MesaOpenCl, LoadsBytesAndShorts) {
  const auto* bytes = reinterpret_cast<const u8*>(kA.data());
  EXPECT_EQ(run("loads_narrow", kItems, a), tabulate(kItems, [&](u32 i) -> u32 {
              const u16 half = kA[(i + 200) / 2] >> (i % 2 * 16);
              return bytes[i + 400] + 3 * static_cast<i8>(bytes[i + 701]) + 5 * half +
                     7 * static_cast<i16>(half);
            }));
}

TEST_F(MesaOpenCl, StoresBytesBesideOthers) {
  EXPECT_EQ(run<u8>("stores_bytes", 3 * kItems, a),
            tabulate(3 * kItems, [](u32 i) -> u8 { return i % 3 == 1 ? kA[i / 3] : 0; }));
}

TEST_F(MesaOpenCl, StoresShortsBesideOthers) {
  EXPECT_EQ(run<u16>("stores_shorts", 3 * kItems, a),
            tabulate(3 * kItems, [](u32 i) -> u16 { return i % 3 == 1 ? kA[i / 3] : 0; }));
}

TEST_F(MesaOpenCl, MovesVectors) {
  global = local = {kItems / 4};
  EXPECT_EQ(run("moves_four", kItems, a), tabulate(kItems, [](u32 i) { return kA[i ^ 3]; }));
  EXPECT_EQ(run("moves_two", kItems / 2, a), tabulate(kItems / 2, [](u32 i) { return kA[i ^ 1]; }));
}

TEST_F(MesaOpenCl, MovesVectorsAtAnyDword) {
  global = local = {32};
  EXPECT_EQ(run("moves_unaligned", 129, a), tabulate(129, [](u32 i) { return i ? kA[i + 2] : 0; }));
}

TEST_F(MesaOpenCl, ReadsConstantsOfEachKind) {
  constexpr std::array<u32, 5> kPrimes = {2, 3, 5, 7, 11};
  EXPECT_EQ(run("reads_constants", kItems, b, u8{200}, i16{-300}, cl_uint4{{1, 20, 300, 4000}}),
            tabulate(kItems, [&](u32 i) {
              return kPrimes[i % 5] * kB[255 - i] + kB[100] + 200 * i - 300 + 20 * 4000;
            }));
}

TEST_F(MesaOpenCl, ExchangesThroughLocalMemory) {
  EXPECT_EQ(run("reverses", kItems, a, LocalBytes{4 * kGroupItems}),
            tabulate(kItems, [](u32 i) { return kA[i ^ (kGroupItems - 1)]; }));
}

TEST_F(MesaOpenCl, KeepsBytesAndShortsInLocalMemory) {
  EXPECT_EQ(run("reverses_narrow", kItems, a), tabulate(kItems, [](u32 i) -> u32 {
              const u32 other = kA[i ^ (kGroupItems - 1)];
              return static_cast<i8>(other) + static_cast<u16>(other >> 8);
            }));
}

TEST_F(MesaOpenCl, ReducesWithBarriersInALoop) {
  EXPECT_EQ(run("reduces", 2, a), tabulate(2, [](u32 group) {
              return std::accumulate(&kA[group * kGroupItems],
                                     &kA[group * kGroupItems] + kGroupItems, 0U);
            }));
}

TEST_F(MesaOpenCl, CountsWithLocalAtomics) {
  global = local;
  std::vector<u32> expected(kGroupItems);
  for (u32 i = 0; i < kGroupItems; ++i) expected[kA[i] % kGroupItems] += kB[i];
  EXPECT_EQ(run("counts", kGroupItems, a, b), expected);
}

TEST_F(MesaOpenCl, UpdatesLocalMemoryWithNoResult) {
  EXPECT_EQ(run("updates", 10 * kItems, a, b), tabulate(10 * kItems, [](u32 n) {
              const u32 x = kA[n / 10];
              const u32 y = kB[n / 10];
              const u32 least = min<i32>(x, y);
              return std::array{x - y,      x & y,         x | y,
                                x ^ y,      min(x, y),     max(x, y),
                                least,      x ^ y ^ least, y % 2 == 0 ? y : x,
                                x + (x - y)}[n % 10];
            }));
}

TEST_F(MesaOpenCl, NumbersARangeOfThreeDimensions) {
  global = {10, 6, 21};
  local = {5, 3, 7};  // the last wavefront is partly filled
  EXPECT_EQ(run("numbers", 10 * 6 * 21), tabulate(10 * 6 * 21, [](u32 i) {
              const u32 x = i % 10;
              const u32 y = i / 10 % 6;
              const u32 z = i / 60;
              return x % 5 | y % 3 << 4 | z % 7 << 8 | x / 5 << 12 | y / 3 << 16 | z / 7 << 20;
            }));
}

TEST_F(MesaOpenCl, FeedsOneLaunchWithAnothersResults) {
  const Kernel reverses(create(clCreateKernel, program, "reverses"));
  for (const auto& [to, from] : {std::pair(&b, &a), std::pair(&a, &b)}) {
    set_arguments(reverses, *to, *from, LocalBytes{4 * kGroupItems});
    cl.enqueue(reverses, global, local);
  }
  EXPECT_EQ(cl.read<u32>(a), kA);
}

}  // namespace
}  // namespace r600cl::test
