#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr u32 kItems = 128;
constexpr const char* kSums = R"(
    kernel void in_global(global uint* sum) {
      for (uint seen = 0, old; (old = atomic_cmpxchg(sum, seen, seen + 1)) != seen;) seen = old;
    }
    kernel void in_local(global uint* total) {
      local uint sum[1];
      if (get_local_id(0) == 0) *sum = 0;
      barrier(CLK_LOCAL_MEM_FENCE);
      for (uint seen = 0, old; (old = atomic_cmpxchg(sum, seen, seen + 1)) != seen;) seen = old;
      barrier(CLK_LOCAL_MEM_FENCE);
      if (get_local_id(0) == 0) atomic_add(total, *sum);
    })";

std::vector<u32> sum_by(const Session& cl, const char* kernel) {
  const Buffer sum = cl.buffer(std::vector<u32>{0});
  cl.launch(cl.kernel(kSums, kernel), {kItems}, {64}, sum);
  return cl.read<u32>(sum);
}

TEST(CompareExchange, SumsRightlyWhereItWorks) {
  EXPECT_THAT(sum_by(Session(), "in_global"), ElementsAre(kItems));
}

TEST(FaultyCompareExchange, RefusesOnlyTheKernelsThatRelyOnIt) {
  cl_device_id device = opencl::find_devices().front();
  std::string reason;
  const auto notify = [](const char* text, const void*, size_t, void* to) {
    *static_cast<std::string*>(to) = text;
  };
  const opencl::Context context(
      opencl::create(clCreateContext, nullptr, 1, &device, +notify, &reason));
  const opencl::Queue queue(opencl::create(clCreateCommandQueue, context, device, 0));
  const char* source = kSums;
  const opencl::Program program(
      opencl::create(clCreateProgramWithSource, context, 1, &source, nullptr));
  opencl::check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
  const opencl::Kernel kernel(opencl::create(clCreateKernel, program, "in_global"));
  const Buffer sum(opencl::create(clCreateBuffer, context, 0, sizeof(u32), nullptr));
  opencl::set_arguments(kernel, sum);
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_EQ(clEnqueueTask(queue, kernel, 0, nullptr, nullptr), CL_OUT_OF_RESOURCES);
    EXPECT_THAT(std::exchange(reason, {}),
                HasSubstr("in_global uses atomic_cmpxchg on global memory"));
  }
  EXPECT_THAT(sum_by(Session(), "in_local"), ElementsAre(kItems));
}

}  // namespace
}  // namespace r600cl::test
