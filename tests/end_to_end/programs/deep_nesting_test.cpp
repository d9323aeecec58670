// Control flow nested more deeply than the hardware's stack allows, in the largest groups.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/end_to_end/programs/expectations.h"

namespace r600cl::test {
namespace {

constexpr u32 kItems = 512;

// `body` changes x. Stores to `trace` keep its branches from becoming selections.
std::vector<u32> run(const std::string& body) {
  const Session cl;
  const Buffer words = cl.buffer(scrambled_words(kItems));
  const std::string source = fmt::format(R"(
      kernel void test(global uint* words, volatile global uint* trace) {{
        uint id = get_global_id(0), x = words[id];
        {}
        words[id] = x;
      }})",
                                         body);
  cl.launch(cl.kernel(source, "test"), {kItems}, {256}, words, cl.buffer(kItems * sizeof(u32)));
  return cl.read<u32>(words);
}

u32 loops_on_host(u32 x, u32 depth) {
  if (depth == 0) return x * 1664525 + 1;
  for (u32 trips = (x >> 28) == 0 ? 2 : 1; trips > 0; --trips)
    x = loops_on_host(x * 69069 + depth, depth - 1);
  return x ^ x >> 7;
}

TEST(OwnBackEndNesting, TwentyLoops) {
  std::string body = "x = x * 1664525 + 1; trace[id] = x;";
  for (u32 depth = 1; depth <= 20; ++depth) {
    body = fmt::format(
        "for (uint n = x >> 28 == 0 ? 2 : 1; n > 0; n--) {{ x = x * 69069 + {}; {} }}"
        "x ^= x >> 7; trace[id] = x;",
        depth, body);
  }
  std::vector<u32> expected = scrambled_words(kItems);
  for (u32& x : expected) x = loops_on_host(x, 20);
  EXPECT_EQ(run(body), expected);
}

u32 ifs_on_host(u32 x, u32 depth) {
  if (depth == 0) return x;
  x = x * 69069 + depth;
  return x >> 24 != 0 ? ifs_on_host(x, depth - 1) * 5 + depth : ~x;
}

TEST(OwnBackEndNesting, TwoHundredIfs) {
  std::string body;
  for (u32 depth = 1; depth <= 200; ++depth) {
    body = fmt::format(
        "x = x * 69069 + {0}; if (x >> 24) {{ trace[id] = x; {1} x = x * 5 + {0};"
        " trace[id] = x; }} else x = ~x;",
        depth, body);
  }
  std::vector<u32> expected = scrambled_words(kItems);
  for (u32& x : expected) x = ifs_on_host(x, 200);
  EXPECT_EQ(run(body), expected);
}

TEST(LongOwnBackEndLoop, RunsTwentyMillionTrips) {
  constexpr u32 kTrips = 20'000'000;
  const Session cl;
  const Buffer out = cl.buffer(sizeof(u32));
  const char* source = R"(kernel void test(global uint* out, uint trips) {
                            uint x = 1;
                            for (uint i = 0; i < trips; i++) x = (x ^ x >> 3) + i;
                            *out = x;
                          })";
  cl.launch(cl.kernel(source, "test"), {1}, {1}, out, kTrips);
  u32 x = 1;
  for (u32 i = 0; i < kTrips; ++i) x = (x ^ x >> 3) + i;
  EXPECT_EQ(cl.read<u32>(out), std::vector{x});
}

}  // namespace
}  // namespace r600cl::test
