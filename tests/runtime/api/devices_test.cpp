// Two devices in one context.
#include "tests/harness/ioctl_tap.h"
#include "tests/runtime/api/helpers.h"

namespace r600cl::test {
namespace {

class Devices : public testing::Test {
 protected:
  Program built(const char* source) const {
    Program program = unbuilt_program(context, source);
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    return program;
  }
  Buffer buffer(Words words) const {
    return Buffer(
        create(clCreateBuffer, context, CL_MEM_COPY_HOST_PTR, 4 * words.size(), words.data()));
  }
  Words read(size_t device, cl_mem from) const {
    Words words(query<size_t>(clGetMemObjectInfo, from, CL_MEM_SIZE) / 4);
    check(clEnqueueReadBuffer(queues[device], from, CL_TRUE, 0, 4 * words.size(), words.data(),
                              NO_EVENTS));
    return words;
  }

  const std::vector<cl_device_id> devices = find_devices();
  const Context context{create(clCreateContext, nullptr, 2, devices.data(), nullptr, nullptr)};
  const std::array<Queue, 2> queues{new_queue(context, devices.at(0)),
                                    new_queue(context, devices.at(1))};
  const Kernel step{create(clCreateKernel, built(kKernels), "step")};
};

TEST_F(Devices, ABufferFollowsAChainOfEvents) {
  const Buffer data = buffer(Words(100, 1));
  Event last = enqueue_step(queues[0], step, data, 100, 0);
  u32 expected = 3;
  for (u32 n = 1; n < 20; ++n) {
    last = enqueue_step(queues[n % 2], step, data, 100, n, {last});
    expected = expected * 3 + n;
  }
  check(wait_for(last));
  EXPECT_EQ(read(0, data), Words(100, expected));
  EXPECT_EQ(read(1, data), Words(100, expected));
}

TEST_F(Devices, EachCanWorkOnItsOwnSubBuffer) {
  const Buffer whole = buffer(Words(192, 1));
  const std::array<Buffer, 2> parts{sub_buffer(whole, 0, 256), sub_buffer(whole, 512, 256)};
  for (u32 round = 0; round < 2; ++round) {
    for (u32 i = 0; i < 2; ++i) enqueue_step(queues[i], step, parts[i], 64, i);
  }
  for (const Queue& queue : queues) check(clFinish(queue));
  Words expected(192, 1);
  std::fill_n(expected.begin(), 64, 9);
  std::fill_n(expected.begin() + 128, 64, 13);
  EXPECT_EQ(read(1, whole), expected);
  EXPECT_EQ(read(0, whole), expected);
}

TEST_F(Devices, AMapMayEndOnAnotherDevice) {
  const Buffer data = buffer({1, 2, 3});
  check(wait_for(enqueue_step(queues[1], step, data, 3, 0)));
  auto* middle = static_cast<u32*>(
      create(clEnqueueMapBuffer, queues[0], data, CL_TRUE, CL_MAP_WRITE, 4, 4, NO_EVENTS));
  *middle += 100;
  check(clEnqueueUnmapMemObject(queues[1], data, middle, NO_EVENTS));
  const cl_mem migrant = data;
  check(clFinish(queues[1]));
  check(clEnqueueMigrateMemObjects(queues[0], 1, &migrant, 0, NO_EVENTS));
  EXPECT_THAT(read(0, data), ElementsAre(3, 106, 9));
}

TEST_F(Devices, AnImageFollowsItsUse) {
  Words texels{1, 2, 3, 4, 5, 6};
  const Buffer image(
      create(clCreateImage2D, context, CL_MEM_COPY_HOST_PTR, &kRgba8, 3, 2, 0, texels.data()));
  const Words column{7, 8};
  for (size_t i = 0; i < 2; ++i) {
    check(clEnqueueWriteImage(queues[i], image, CL_TRUE, Xyz{2 * i}, Xyz{1, 2, 1}, 0, 0,
                              column.data(), NO_EVENTS));
  }
  check(clEnqueueReadImage(queues[0], image, CL_TRUE, Xyz{}, Xyz{3, 2, 1}, 0, 0, texels.data(),
                           NO_EVENTS));
  EXPECT_THAT(texels, ElementsAre(7, 2, 7, 8, 5, 8));
}

TEST_F(Devices, AnImageWithPaddedRowsIsNotFetchedToBeOverwritten) {
  const Buffer image(create(clCreateImage2D, context, 0, &kRgba8, 3, 1000, 0, nullptr));
  const Xyz all{3, 1000, 1};
  Bytes texels;
  for (u32 i = 0; i < 4; ++i) {
    texels = random_bytes(12'000, i + 1);
    const Traffic before = traffic();
    check(clEnqueueWriteImage(queues[i % 2], image, CL_TRUE, Xyz{}, all, 0, 0, texels.data(),
                              NO_EVENTS));
    EXPECT_EQ((traffic() - before).copied_bytes, texels.size());
  }
  Bytes found(texels.size());
  check(clEnqueueReadImage(queues[0], image, CL_TRUE, Xyz{}, all, 0, 0, found.data(), NO_EVENTS));
  EXPECT_EQ(found, texels);
}

TEST_F(Devices, EachHasItsOwnBinary) {
  const Program source = built(kKernels);
  const auto sizes =
      query<std::array<size_t, 2>>(clGetProgramInfo, source, CL_PROGRAM_BINARY_SIZES);
  std::array<Bytes, 2> binaries{Bytes(sizes[0]), Bytes(sizes[1])};
  std::array<const u8*, 2> places{binaries[0].data(), binaries[1].data()};
  check(clGetProgramInfo(source, CL_PROGRAM_BINARIES, sizeof places, places.data(), nullptr));
  const Program loaded(create(clCreateProgramWithBinary, context, 2, devices.data(), sizes.data(),
                              places.data(), nullptr));
  check(clBuildProgram(loaded, 0, nullptr, "", nullptr, nullptr));
  const Kernel again(create(clCreateKernel, loaded, "step"));
  const Buffer data = buffer({1});
  for (const Queue& queue : queues) check(wait_for(enqueue_step(queue, again, data, 1, 1)));
  EXPECT_THAT(read(0, data), ElementsAre(13));
}

TEST_F(Devices, AKernelRunsOnlyWhereItWasBuilt) {
  const Program program = unbuilt_program(context, "kernel void k(TYPE x) {}");
  check(clBuildProgram(program, 1, &devices[1], "-DTYPE=int", nullptr, nullptr));
  Kernel kernel(create(clCreateKernel, program, "k"));
  set_arguments(kernel, 1);
  EXPECT_EQ(clEnqueueTask(queues[0], kernel, NO_EVENTS), CL_INVALID_PROGRAM_EXECUTABLE);
  EXPECT_EQ(clEnqueueTask(queues[1], kernel, NO_EVENTS), CL_SUCCESS);
  EXPECT_EQ(
      clGetKernelWorkGroupInfo(kernel, nullptr, CL_KERNEL_WORK_GROUP_SIZE, 0, nullptr, nullptr),
      CL_INVALID_DEVICE);

  kernel.reset();
  check(clBuildProgram(program, 1, &devices[0], "-DTYPE=long", nullptr, nullptr));
  EXPECT_EQ(error_of(clCreateKernel, program, "k"), CL_INVALID_KERNEL_DEFINITION);
}

}  // namespace
}  // namespace r600cl::test
