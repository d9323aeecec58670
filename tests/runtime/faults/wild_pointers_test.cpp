// Kernels that read and write all over their address spaces.
#include <gtest/gtest.h>

#include "support/settings.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using Words = std::vector<u32>;

// The work-items spread out in steps of `stride` words, up and down from the buffer.
constexpr const char* kSource = R"(
    #define WILD(base) (base + ((int)get_global_id(0) - 512) * stride)
    kernel void in_global(global uint* data, int stride) { *WILD(data) = ~*WILD(data + 1); }
    kernel void in_vectors(global uint* data, int stride) { vstore16((uint16)9, 0, WILD(data)); }
    kernel void in_bytes(global uchar* data, int stride) { *WILD(data) = 9; }
    kernel void in_atomics(global uint* data, int stride) { data[0] = atomic_inc(WILD(data)); }
    kernel void in_constant(global uint* data, int stride) {
      constant uint table[] = {1, 2, 3};
      data[0] = *WILD(table);
    }
    kernel void in_local(global uint* data, int stride) {
      local uint shared[4];
      *WILD(shared) = 9;
      barrier(CLK_LOCAL_MEM_FENCE);
      data[0] = *WILD(shared + 1);
    }
    kernel void in_private(global uint* data, int stride) {
      uint array[1000];
      *WILD(array) = 9;
      data[0] = *WILD(array + data[1]);
    }
    kernel void increment(global uint* data) { ++data[get_global_id(0)]; })";

// The simulated card's memory lies in this process, so a stray access would crash it or hit these.
TEST(WildPointers, ReachNeitherTheHostNorAnotherContextNorTheCode) {
  const Words pattern(kMiB / 4, 0x600D600D);
  const Words on_host = pattern;  // NOLINT(performance-unnecessary-copy-initialization)
  const Session bystander;
  const Buffer others = bystander.buffer(pattern);
  ASSERT_TRUE(bystander.read<u32>(others) == pattern);

  const Session cl;
  const Program program = cl.program(kSource);
  const auto kernel = [&](const char* name) {
    return Kernel(create(clCreateKernel, program, name));
  };
  for (const char* name : {"in_global", "in_vectors", "in_bytes", "in_atomics", "in_constant",
                           "in_local", "in_private"}) {
    for (const cl_int stride : {1, 2049, 1 << 20, (1 << 22) - 1}) {
      try {
        cl.launch(kernel(name), {1024}, {64}, cl.buffer(Words(4)), stride);
      } catch (const OpenClError& error) {
        EXPECT_TRUE(settings().sim_strict) << name << ": " << error.what();
      }
    }
    const Buffer fresh = cl.buffer(Words(64, 1));
    cl.launch(kernel("increment"), {64}, {64}, fresh);
    EXPECT_EQ(cl.read<u32>(fresh), Words(64, 2)) << name;
  }
  EXPECT_TRUE(bystander.read<u32>(others) == pattern);
  EXPECT_TRUE(on_host == pattern);
}

}  // namespace
}  // namespace r600cl::test
