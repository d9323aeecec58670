#include <gtest/gtest.h>

#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

constexpr const char* kSource = R"(
    // Each work-item adds 1 to its own word if every function tells it the truth.
    kernel void count(global uint* out, uint4 offset, uint4 size) {
      const uint offsets[] = {offset.x, offset.y, offset.z}, sizes[] = {size.x, size.y, size.z};
      uint index = 0, right = 1;
    #define AXIS(d)                                                                      \
      right &= get_global_offset(d) == offsets[d] && get_global_size(d) == sizes[d] &&   \
               get_num_groups(d) * get_local_size(d) == sizes[d] &&                      \
               get_global_id(d) == offsets[d] + get_group_id(d) * get_local_size(d) + get_local_id(d); \
      index = index * sizes[d] + get_global_id(d) - offsets[d];
      AXIS(2) AXIS(1) AXIS(0)
      out[index] += right;
    }
    kernel void scale(global uint* data, uint factor) { data[get_global_id(0)] *= factor; }
    kernel void reverse(global uint* data, local uint* shared) {
      shared[get_local_id(0)] = data[get_global_id(0)];
      barrier(CLK_LOCAL_MEM_FENCE);
      data[get_global_id(0)] = shared[get_local_size(0) - 1 - get_local_id(0)] + 1;
    }
    constant uint kTable[] = {2, 3, 5, 7};
    kernel void look_up(global uint* data) {
      data[get_global_id(0)] += kTable[data[get_global_id(0)] % 4];
    })";

class Launches : public testing::Test {
 protected:
  using Triple = std::array<size_t, 3>;

  Kernel kernel(const char* name) const { return Kernel(create(clCreateKernel, program, name)); }

  // Gives the dispatches that it took.
  i64 expect_each_item_once(const Triple& global, const size_t* local) const {
    const Triple offset = {5, 1 << 20, 3'000'000'000};
    const auto vector = [](const Triple& sizes) {
      return std::array<u32, 4>{u32(sizes[0]), u32(sizes[1]), u32(sizes[2]), 0};
    };
    const size_t items = global[0] * global[1] * global[2];
    const Buffer out = cl.buffer(std::vector<u32>(items));
    const Kernel count = kernel("count");
    set_arguments(count, out, vector(offset), vector(global));
    const Traffic before = traffic();
    check(clEnqueueNDRangeKernel(cl.queue(), count, 3, offset.data(), global.data(), local, 0,
                                 nullptr, nullptr));
    EXPECT_TRUE(cl.read<u32>(out) == std::vector<u32>(items, 1))
        << global[0] << " x " << global[1] << " x " << global[2];
    return (traffic() - before).dispatches;
  }

  Session cl;
  Program program = cl.program(kSource);
};

TEST_F(Launches, MayHaveMoreGroupsThanADispatch) {
  const Triple one = {1, 1, 1};
  for (const Triple& global : {Triple{65'600, 1, 1}, {1, 65'600, 1}, {1, 1, 65'600}}) {
    EXPECT_GT(expect_each_item_once(global, one.data()), 1);
  }
}

TEST_F(Launches, GetAGroupSizeThatFitsAnyRange) {
  for (const Triple& global :
       {Triple{1, 1, 1}, {1009, 1, 1}, {3, 1000, 1}, {30, 7, 11}, {1, 1, 4096}, {640, 48, 1}}) {
    EXPECT_EQ(expect_each_item_once(global, nullptr), 1);
  }
}

// The state that one dispatch leaves is what the next one starts from.
TEST_F(Launches, OfDifferentKernelsFollowEachOtherInOneSubmission) {
  constexpr size_t kItems = 256;
  const Kernel scale = kernel("scale"), reverse = kernel("reverse"), look_up = kernel("look_up");
  std::array<std::vector<u32>, 2> models;
  std::array<Buffer, 2> buffers;
  for (size_t i = 0; i < 2; ++i)
    buffers[i] = cl.buffer(models[i] = std::vector<u32>(kItems, i + 1));
  std::mt19937 random(1);
  for (int launch = 0; launch < 400; ++launch) {
    const size_t which = random() % 2, group = size_t{16} << random() % 4;
    std::vector<u32>& model = models[which];
    const u32 number = 2 * (random() % 3) + 1, kind = random() % 4;
    if (kind == 0) {
      set_arguments(scale, buffers[which], number);
      cl.enqueue(scale, {kItems}, {group});
      for (u32& word : model) word *= number;
    } else if (kind == 1) {
      set_arguments(reverse, buffers[which], LocalBytes{group * 4 * number});
      cl.enqueue(reverse, {kItems}, {group});
      for (size_t at = 0; at < kItems; at += group)
        std::ranges::reverse(std::span(&model[at], group));
      for (u32& word : model) ++word;
    } else if (kind == 2) {
      set_arguments(look_up, buffers[which]);
      cl.enqueue(look_up, {kItems}, {group});
      for (u32& word : model) word += std::array{2, 3, 5, 7}[word % 4];
    } else {
      check(clEnqueueCopyBuffer(cl.queue(), buffers[1 - which], buffers[which], 0, 4 * group, 12, 0,
                                nullptr, nullptr));
      std::copy_n(models[1 - which].begin(), 3, &model[group]);
    }
  }
  for (size_t i = 0; i < 2; ++i) EXPECT_EQ(cl.read<u32>(buffers[i]), models[i]);
}

TEST_F(Launches, SendOnlyWhatChangesAndWaitWithOneRequest) {
  const Kernel scale = kernel("scale");
  const Buffer data = cl.buffer(std::vector<u32>(64, 1));
  cl.launch(scale, {64}, {64}, data, 1U);

  // Now and then the count of resets is asked for too.
  i64 fewest = 100;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Traffic idle = traffic();
    cl.enqueue(scale, {64}, {64});
    cl.finish();
    fewest = std::min(fewest, (traffic() - idle).ioctls);
  }
  EXPECT_LE(fewest, 2);

  const Traffic after_one = traffic();
  u32 product = 1;
  for (u32 factor = 1; factor < 2000; factor += 2) {
    set_argument(scale, 1, factor);
    cl.enqueue(scale, {64}, {64});
    product *= factor;
  }
  EXPECT_EQ(cl.read<u32>(data), std::vector<u32>(64, product));
  // On CAYMAN and ARUBA each dispatch starts from a new context.
  const auto name = opencl::query<std::string>(clGetDeviceInfo, cl.device(), CL_DEVICE_NAME);
  const bool is_cayman = name.starts_with("AMD CAYMAN") || name.starts_with("AMD ARUBA");
  EXPECT_LE((traffic() - after_one).words, (is_cayman ? 175 : 40) * 1000);
  EXPECT_LE((traffic() - after_one).submissions, is_cayman ? 12 : 10);
}

// 4096 work-items of 16 KiB each need twice the private buffer.
TEST_F(Launches, AreSplitToKeepPrivateMemorySmall) {
  const Kernel deep = cl.kernel(R"(
      kernel void deep(global uint* out, uint stride) {
        uint array[4096];
        const uint id = get_global_id(0);
        array[id] = id;
        array[4095 - id] = 7;
        out[id] = array[id * stride] + array[4095 - id * stride];
      })",
                                "deep");
  const Buffer out = cl.buffer(4096 * 4);
  const Traffic before = traffic();
  cl.launch(deep, {4096}, {64}, out, 1U);
  EXPECT_EQ((traffic() - before).dispatches, 2);
  std::vector<u32> expected(4096);
  std::iota(expected.begin(), expected.end(), 7);
  EXPECT_EQ(cl.read<u32>(out), expected);
}

}  // namespace
}  // namespace r600cl::test
