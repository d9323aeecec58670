// Work-items that leave before a barrier that the others reach. OpenCL leaves that undefined, so
// the suite named Lenient runs with the strict simulator's rule against it switched off.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using Words = std::vector<u32>;

constexpr u32 kGroup = 256;

// The first `count` work-items pass their values round a ring.
constexpr const char* kSource = R"(
    #define PASS_ON                                  \
      ring[id] = value;                              \
      barrier(CLK_LOCAL_MEM_FENCE);                  \
      value = ring[(id + 1) % count] * 3 + round;    \
      barrier(CLK_LOCAL_MEM_FENCE);
    #define KERNEL(name, body)                                                             \
      kernel void name(global uint* out, local uint* ring, uint count, uint rounds) {      \
        const uint id = get_local_id(0);                                                   \
        uint value = id;                                                                   \
        body;                                                                              \
        if (id < count) out[get_global_id(0)] = value;                                     \
      }
    #define ROUNDS for (uint round = 0; round < rounds; ++round)
    KERNEL(by_return, if (id >= count) return; ROUNDS { PASS_ON })
    KERNEL(by_if, ROUNDS { if (id < count) { PASS_ON } })
    KERNEL(by_break, ROUNDS { if (id >= count && round >= id / 64) break; PASS_ON })
    KERNEL(before_more_barriers,
           ROUNDS { if (id >= count) break; PASS_ON } barrier(CLK_LOCAL_MEM_FENCE)))";

void expect_ring(const Session& cl, const Program& program, const char* name, u32 count,
                 size_t local_bytes = kGroup * sizeof(u32)) {
  constexpr u32 kRounds = 9;
  Words values(count);
  for (u32 id = 0; id < count; ++id) values[id] = id;
  for (u32 round = 0; round < kRounds; ++round) {
    std::ranges::rotate(values, values.begin() + 1);
    for (u32& value : values) value = value * 3 + round;
  }
  values.resize(kGroup);
  Words expected = values;
  expected.insert(expected.end(), values.begin(), values.end());

  const Buffer out = cl.buffer(Words(2 * kGroup));
  cl.launch(Kernel(create(clCreateKernel, program, name)), {2 * kGroup}, {kGroup}, out,
            LocalBytes{local_bytes}, count, kRounds);
  EXPECT_EQ(cl.read<u32>(out), expected) << name << ", " << count << " stay";
}

constexpr std::array kShapes{"by_return", "by_if", "by_break", "before_more_barriers"};

TEST(LenientEarlyExit, LeavesTheOthersTheirResults) {
  const Session cl;
  const Program program = cl.program(kSource);
  for (const char* name : kShapes) {
    for (const u32 count : {1, 64, 100, 255}) expect_ring(cl, program, name, count);
  }
}

TEST(LenientEarlyExit, DoesSoWithAllOfLocalMemoryInUse) {
  const Session cl;
  const Program program = cl.program(kSource);
  for (const char* name : kShapes) expect_ring(cl, program, name, 100, 32 * kKiB);
}

TEST(OwnBackEndEarlyExit, ThatNobodyTakesIsNoFault) {
  const Session cl;
  const Program program = cl.program(kSource);
  for (const char* name : kShapes) expect_ring(cl, program, name, kGroup);
}

TEST(OwnBackEndEarlyExit, IsReportedInStrictMode) {
  const Session cl;
  const Program program = cl.program(kSource);
  testing::internal::CaptureStderr();
  EXPECT_THROW(expect_ring(cl, program, "by_return", 100), OpenClError);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("divergent-barrier"));
}

}  // namespace
}  // namespace r600cl::test
