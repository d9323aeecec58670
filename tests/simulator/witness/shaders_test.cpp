// Mesa's OpenGL compute shaders witness what its OpenCL never emits: acknowledged stores, uncached
// loads, atomics with a result, and more of the ALU and the control flow.

#include <algorithm>
#include <bit>
#include <numeric>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/simulator/witness/opengl.h"

namespace r600cl::test {
namespace {

// `body` sets the uint `r` from a and b.
template <class Function>
void expect_formula(const std::string& body, Function on_host) {
  EXPECT_EQ(run_shader("", "uint r = 0;" + body + "result[i] = r;"),
            tabulate(kItems, [&](u32 i) -> u32 { return on_host(kA[i], kB[i]); }))
      << body;
}

// Without it, Mesa would quietly compute on the processor.
TEST(MesaOpenGl, FindsTheShimsCard) {
  EXPECT_THAT(start_opengl(), testing::StartsWith(fmt::format("AMD {} ", shim_chip().name)));
}

TEST(AcknowledgedStore, IsSeenByItsOwnItem) {
  // The index is the item's own, which the compiler cannot know.
  EXPECT_EQ(run_shader("",
                       "result[i] = a; memoryBarrierBuffer();"
                       "result[i + 256] = result[i + as[0]] + b;",
                       std::vector<u32>(2 * kItems)),
            tabulate(2 * kItems,
                     [](u32 i) { return kA[i % kItems] + (i < kItems ? 0 : kB[i % kItems]); }));
}

TEST(AcknowledgedStore, IsSeenByAnotherWavefrontAfterABarrier) {
  EXPECT_EQ(run_shader("",
                       "result[i] = a; memoryBarrierBuffer(); barrier();"
                       "result[i + 256] = result[i ^ 127];",
                       std::vector<u32>(2 * kItems)),
            tabulate(2 * kItems, [](u32 i) { return kA[i < kItems ? i : (i - kItems) ^ 127]; }));
}

TEST(AcknowledgedStore, IsSeenInTheNextTripOfALoop) {
  EXPECT_EQ(run_shader("",
                       "for (uint n = 0; n < a % 5; ++n) {"
                       "  result[i] = result[i] * 3 + b; memoryBarrierBuffer(); }"),
            tabulate(kItems, [](u32 i) {
              u32 value = 0;
              for (u32 n = 0; n < kA[i] % 5; ++n) value = value * 3 + kB[i];
              return value;
            }));
}

struct Atomic {
  const char* name;
  const char* type;
  const char* call;  // on `cell`, which holds a
  u32 (*on_host)(u32 a, u32 b);
};

constexpr auto kAtomics = std::to_array<Atomic>({
    {"add", "uint", "atomicAdd(cell, b)", [](u32 a, u32 b) { return a + b; }},
    {"and", "uint", "atomicAnd(cell, b)", [](u32 a, u32 b) { return a & b; }},
    {"or", "uint", "atomicOr(cell, b)", [](u32 a, u32 b) { return a | b; }},
    {"xor", "uint", "atomicXor(cell, b)", [](u32 a, u32 b) { return a ^ b; }},
    {"min_uint", "uint", "atomicMin(cell, b)", [](u32 a, u32 b) { return std::min(a, b); }},
    {"max_uint", "uint", "atomicMax(cell, b)", [](u32 a, u32 b) { return std::max(a, b); }},
    {"min_int", "int", "atomicMin(cell, int(b))",
     [](u32 a, u32 b) -> u32 { return std::min<i32>(a, b); }},
    {"max_int", "int", "atomicMax(cell, int(b))",
     [](u32 a, u32 b) -> u32 { return std::max<i32>(a, b); }},
    {"exchange", "uint", "atomicExchange(cell, b)", [](u32, u32 b) { return b; }},
    {"compare_exchange", "uint", "atomicCompSwap(cell, a ^ (b & 1), b)",
     [](u32 a, u32 b) { return b % 2 == 0 ? b : a; }},
});

// The result holds the cells, and then the values that the atomics returned.
class ReturningAtomic : public testing::TestWithParam<size_t> {
 protected:
  const Atomic& atomic = kAtomics[GetParam()];
  const std::string global_cells = fmt::format(
      "layout(binding = 0, std430) buffer Cells {{ {} cells[]; }};\n#define cell cells[i]",
      atomic.type);
  const std::vector<u32> before =
      tabulate(2 * kItems, [](u32 i) { return i < kItems ? kA[i] : 7; });
  const std::vector<u32> after = tabulate(2 * kItems, [&](u32 i) {
    return i < kItems ? atomic.on_host(kA[i], kB[i]) : kA[i - kItems];
  });
};

TEST_P(ReturningAtomic, InGlobalMemory) {
  EXPECT_EQ(run_shader(global_cells, fmt::format("cells[i + 256] = {};", atomic.call), before),
            after);
}

TEST_P(ReturningAtomic, InGlobalMemoryWithItsResultUnused) {
  EXPECT_EQ(run_shader(global_cells, fmt::format("{};", atomic.call), kA),
            std::vector(after.begin(), after.begin() + kItems));
}

TEST_P(ReturningAtomic, InLocalMemory) {
  EXPECT_EQ(run_shader(fmt::format("shared {} cells[128];\n#define cell cells[lane]", atomic.type),
                       fmt::format("cell = {}(a); barrier(); result[i + 256] = {}; barrier();"
                                   "result[i] = cell;",
                                   atomic.type, atomic.call),
                       before),
            after);
}

INSTANTIATE_TEST_SUITE_P(Each, ReturningAtomic, testing::Range<size_t>(0, kAtomics.size()),
                         [](const auto& test) { return kAtomics[test.param].name; });

TEST(ContendedAtomic, GivesEachItemAnotherTicket) {
  auto tickets =
      run_shader("", "result[i] = atomicAdd(result[256], 1);", std::vector<u32>(kItems + 1));
  std::ranges::sort(tickets);
  EXPECT_EQ(tickets, tabulate(kItems + 1, std::identity{}));
}

TEST(ControlFlow, NestedLoopsWithBreaks) {
  expect_formula(R"(
      for (uint x = 0; x < a % 5; ++x) {
        for (uint y = 0; y < b % 7; ++y) {
          for (uint z = 0; z < (a ^ y) % 4; ++z) r += x * z + 1;
          if (r % 11 == 3) break;
          r = r * 3 + y;
        }
        if (r % 17 == 4) break;
      })",
                 [](u32 a, u32 b) {
                   u32 r = 0;
                   for (u32 x = 0; x < a % 5; ++x) {
                     for (u32 y = 0; y < b % 7; ++y) {
                       for (u32 z = 0; z < (a ^ y) % 4; ++z) r += x * z + 1;
                       if (r % 11 == 3) break;
                       r = r * 3 + y;
                     }
                     if (r % 17 == 4) break;
                   }
                   return r;
                 });
}

// The stores keep the compiler from turning the branches into selects.
TEST(ControlFlow, NestedIfAndElse) {
  EXPECT_EQ(run_shader("", R"(
      if ((a & 1) != 0) {
        if ((b & 2) != 0) result[i] = 1; else if ((a & 4) != 0) result[i] = a / (b | 1);
      } else {
        if ((b & 8) != 0) result[i] = b % (a | 1); else result[i] = 4;
      })"),
            tabulate(kItems, [](u32 i) -> u32 {
              const u32 a = kA[i];
              const u32 b = kB[i];
              if ((a & 1) == 0) return (b & 8) != 0 ? b % (a | 1) : 4;
              return (b & 2) != 0 ? 1 : (a & 4) != 0 ? a / (b | 1) : 0;
            }));
}

TEST(Constants, ComeFromSeveralBuffersInOneClause) {
  start_opengl();
  std::array<GLuint, 4> buffers{};
  glCreateBuffers(buffers.size(), buffers.data());
  std::string blocks;
  for (u32 n = 0; n < buffers.size(); ++n) {
    glNamedBufferData(buffers[n], sizeof(u32) * kItems, (n % 2 == 0 ? kA : kB).data(),
                      GL_DYNAMIC_READ);
    blocks += fmt::format("layout(binding = {0}) uniform U{0} {{ uvec4 u{0}[64]; }};", n);
  }
  glBindBuffersBase(GL_UNIFORM_BUFFER, 0, buffers.size(), buffers.data());
  EXPECT_EQ(
      run_shader(blocks,
                 "result[i] = ((a ^ u0[20].x) + u1[41].y ^ u2[63].z) + u3[17].w + u0[i / 4].y;"),
      tabulate(kItems, [](u32 i) {
        return (((kA[i] ^ kA[80]) + kB[165]) ^ kA[254]) + kB[71] + kA[i / 4 * 4 + 1];
      }));
  glDeleteBuffers(buffers.size(), buffers.data());
}

TEST(Resource, GivesItsSize) {
  expect_formula("r = as.length();", [](u32, u32) { return kItems; });
}

TEST(ControlFlow, BranchesOnEachKindOfTest) {
  const auto expect_branch = [](const char* test, bool (*on_host)(u32 a, u32 b)) {
    EXPECT_EQ(run_shader("", fmt::format("if ({}) result[i] = 1;", test)),
              tabulate(kItems, [&](u32 i) -> u32 { return on_host(kA[i], kB[i]); }))
        << test;
  };
  expect_branch("a < b", [](u32 a, u32 b) { return a < b; });
  expect_branch("a >= b", [](u32 a, u32 b) { return a >= b; });
  expect_branch("int(a) >= int(b)",
                [](u32 a, u32 b) { return std::cmp_greater_equal<i32, i32>(a, b); });
  expect_branch("float(a & 7) < float(b & 7) * 1.5",
                [](u32 a, u32 b) { return a % 8 < b % 8 * 1.5; });
  expect_branch("float(a & 7) >= float(b & 7) * 1.5",
                [](u32 a, u32 b) { return a % 8 >= b % 8 * 1.5; });
  expect_branch("float(a & 7) == float(b & 7) * 1.5",
                [](u32 a, u32 b) { return a % 8 == b % 8 * 1.5; });
  expect_branch("float(a & 7) != float(b & 7) * 1.5",
                [](u32 a, u32 b) { return a % 8 != b % 8 * 1.5; });
}

TEST(ControlFlow, LoopsThatContinue) {
  EXPECT_EQ(run_shader("", R"(
      for (uint n = 0; n < a % 9; ++n) {
        if ((b >> n & 1) != 0) { atomicAdd(result[i], 100); if (n % 2 == 0) continue; }
        atomicAdd(result[i], n);
      })"),
            tabulate(kItems, [](u32 i) {
              u32 sum = 0;
              for (u32 n = 0; n < kA[i] % 9; ++n)
                sum += (kB[i] >> n & 1) == 0 ? n : 100 + n % 2 * n;
              return sum;
            }));
}

// The `if` is always taken. Without it, Mesa 26.1 moves the barrier above the write.
TEST(LocalMemory, TakesPairsOfDwords) {
  EXPECT_EQ(run_shader("shared uvec2 pairs[128];",
                       "if (a != 0x12345) pairs[lane] = uvec2(a, b); barrier();"
                       "result[i] = pairs[127 - lane].x - pairs[127 - lane].y;"),
            tabulate(kItems, [](u32 i) { return kA[i ^ 127] - kB[i ^ 127]; }));
}

TEST(Alu, TakesRootsAndDotProducts) {
  expect_formula("r = uint(sqrt(float(a % 1000 * (a % 1000))) + 0.5);",
                 [](u32 a, u32) { return a % 1000; });
  expect_formula("r = uint(dot(vec4(uvec4(a, b, a >> 8, 3) & 255), vec4(uvec4(b, b, a, a) & 15)));",
                 [](u32 a, u32 b) {
                   return (a % 256 + b % 256) * (b % 16) + ((a >> 8) % 256 + 3) * (a % 16);
                 });
}

TEST(Alu, ExtractsAndInsertsFields) {
  expect_formula("r = bitfieldExtract(a, int(b & 15), int(b >> 4 & 15));",
                 [](u32 a, u32 b) { return a >> (b & 15) & ((1U << (b >> 4 & 15)) - 1); });
  expect_formula("r = bitfieldExtract(int(a), int(b & 15), 9);",
                 [](u32 a, u32 b) { return static_cast<i32>(a << (23 - (b & 15))) >> 23; });
  expect_formula("r = bitfieldInsert(a, b, int(b & 15), int(a & 15));", [](u32 a, u32 b) {
    const u32 mask = ((1U << (a & 15)) - 1) << (b & 15);
    return (a & ~mask) | (b << (b & 15) & mask);
  });
}

TEST(Alu, FindsAndReversesBits) {
  const auto highest = [](u32 value) { return std::bit_width(value) - 1; };
  expect_formula("r = findLSB(a);", [](u32 a, u32) { return a == 0 ? -1 : std::countr_zero(a); });
  expect_formula("r = findMSB(a);", [&](u32 a, u32) { return highest(a); });
  expect_formula("r = findMSB(int(a));", [&](u32 a, u32) { return highest(a >> 31 ? ~a : a); });
  expect_formula("r = bitfieldReverse(a);", [](u32 a, u32) { return __builtin_bitreverse32(a); });
}

TEST(Alu, GivesCarriesAndBorrows) {
  expect_formula("uint s; uaddCarry(a, b, r); usubBorrow(a, b, s); r += 2 * s;",
                 [](u32 a, u32 b) { return (a + b < a ? 1 : 0) + (a < b ? 2 : 0); });
}

TEST(Alu, ConvertsHalves) {
  // Normal numbers that a half holds exactly: how the others round is not known.
  const auto half = [](u32 a) { return (a & 0xBFFF) | 0x400; };
  const auto single = [](u32 h) {
    return (h & 0x8000) << 16 | (((h & 0x7FFF) << 13) + (112 << 23));
  };
  expect_formula("r = floatBitsToUint(unpackHalf2x16(a & 0xBFFF | 0x400).x);",
                 [&](u32 a, u32) { return single(half(a)); });
  expect_formula("r = packHalf2x16(vec2(uintBitsToFloat(a & 0x83FFE000u | 0x40000000), 0));",
                 [](u32 a, u32) { return (a >> 16 & 0x8000) | (a >> 13 & 0x1FFF) | 0x4000; });
}

}  // namespace
}  // namespace r600cl::test
