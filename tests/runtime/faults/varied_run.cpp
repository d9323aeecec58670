#include <atomic>
#include <numeric>

#include "tests/runtime/faults/checked_run.h"

namespace r600cl::test {
namespace {

constexpr size_t kSide = 8;
constexpr size_t kItems = kSide * kSide;
constexpr std::array<size_t, 3> kOrigin{}, kWholeImage{kSide, kSide, 1};

// The atomic's result and the array each take a buffer object of their own.
const char* source = R"(
    kernel void add_texels(global uint* sums, read_only image2d_t terms, sampler_t sampler) {
      const uint i = get_global_id(0);
      uint detour[1000];
      detour[i] = read_imageui(terms, sampler, (int2)(i % 8, i / 8)).x;
      if (atomic_add(&sums[i], detour[get_local_id(0)]) == ~0u) sums[i] = 0;
    })";

// The kernel adds to the second half of the words.
struct Model {
  std::array<u32, 2 * kItems> words;
  std::array<u32, kItems> texels;
};

std::atomic<int> callbacks_due = 0;

class Run : CheckedRun<Model> {
 public:
  RunResult go() {
    if (open() && build() && load_binaries() && create_memory()) {
      for (const u32 device : {0U, 1U}) {
        run_behind_gate(queues_[device], device);
        if (!write_through_map(queues_[1 - device], queues_[device])) break;
        compare(queues_[1 - device], words_, model_.words);
        compare_texels(queues_[1 - device]);
      }
    }
    half_.reset();
    words_.reset();
    expect(soon([] { return callbacks_due == 0; }), "a callback did not come, or came twice");
    return result_;
  }

 private:
  bool open() {
    const auto listen = [](const char*, const void*, size_t, void*) {};
    return find(devices_) &&
           make(context_, clCreateContext, nullptr, 2, devices_.data(), +listen, nullptr) &&
           make(queues_[0], clCreateCommandQueue, context_, devices_[0], 0) &&
           make(queues_[1], clCreateCommandQueue, context_, devices_[1], CL_QUEUE_PROFILING_ENABLE);
  }

  bool build() {
    return make(program_, clCreateProgramWithSource, context_, 1, &source, nullptr) &&
           ok(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr));
  }

  bool load_binaries() {
    static std::array<std::array<u8, 64 * kKiB>, 2> room;
    std::array<size_t, 2> sizes{};
    std::array<const u8*, 2> binaries{room[0].data(), room[1].data()};
    return ok(clGetProgramInfo(program_, CL_PROGRAM_BINARY_SIZES, sizeof sizes, &sizes, nullptr)) &&
           std::ranges::max(sizes) <= room[0].size() &&
           ok(clGetProgramInfo(program_, CL_PROGRAM_BINARIES, sizeof binaries, &binaries,
                               nullptr)) &&
           make(program_, clCreateProgramWithBinary, context_, 2, devices_.data(), sizes.data(),
                binaries.data(), nullptr) &&
           ok(clBuildProgram(program_, 0, nullptr, "", nullptr, nullptr)) &&
           make(kernel_, clCreateKernel, program_, "add_texels");
  }

  bool create_memory() {
    std::iota(model_.words.begin(), model_.words.end(), 1000);
    std::iota(model_.texels.begin(), model_.texels.end(), 1);
    const cl_image_format format{CL_R, CL_UNSIGNED_INT32};
    const cl_buffer_region second_half{4 * kItems, 4 * kItems};
    const auto arrive = [](cl_mem, void*) { --callbacks_due; };
    return make(words_, clCreateBuffer, context_, CL_MEM_COPY_HOST_PTR, sizeof model_.words,
                model_.words.data()) &&
           await(clSetMemObjectDestructorCallback(words_, arrive, nullptr)) &&
           make(half_, clCreateSubBuffer, words_, 0, CL_BUFFER_CREATE_TYPE_REGION, &second_half) &&
           make(image_, clCreateImage2D, context_, CL_MEM_COPY_HOST_PTR, &format, kSide, kSide, 0,
                model_.texels.data()) &&
           make(sampler_, clCreateSampler, context_, CL_FALSE, CL_ADDRESS_CLAMP,
                CL_FILTER_NEAREST) &&
           ok(set_handle(0, half_.get())) && ok(set_handle(1, image_.get())) &&
           ok(set_handle(2, sampler_.get()));
  }

  cl_int set_handle(cl_uint index, const void* handle) {
    return clSetKernelArg(kernel_, index, sizeof handle, &handle);
  }

  // Of a call that asks for a callback.
  bool await(cl_int status) {
    callbacks_due += status == CL_SUCCESS ? 1 : 0;
    return ok(status);
  }

  void run_behind_gate(cl_command_queue queue, u32 column) {
    Event gate;
    if (!make(gate, clCreateUserEvent, context_)) return;
    const cl_event wait = gate;
    ok(clEnqueueWaitForEvents(queue, 1, &wait));

    static constexpr std::array<u32, 2> kWritten{55, 66};
    const std::array<size_t, 3> corner{4 * size_t{column}, 0, 0}, in_each_half{4, 2, 1};
    const auto write = [](Model& model, u32 at) {
      model.words[at] = kWritten[0];
      model.words[kItems + at] = kWritten[1];
    };
    enqueue(write, column, clEnqueueWriteBufferRect, queue, words_, CL_FALSE, corner.data(),
            kOrigin.data(), in_each_half.data(), 4 * kItems, 0, 0, 0, kWritten.data());

    const auto add = [](Model& model, u32) {
      for (size_t i = 0; i < kItems; ++i) model.words[kItems + i] += model.texels[i];
    };
    enqueue(add, 0, clEnqueueNDRangeKernel, queue, kernel_, 1, nullptr, &kItems, &kItems);

    const auto copy = [](Model& model, u32) {
      std::copy_n(&model.words[kItems], kItems, model.texels.begin());
    };
    if (const cl_event last = enqueue(copy, 0, clEnqueueCopyBufferToImage, queue, half_, image_, 0,
                                      kOrigin.data(), kWholeImage.data())) {
      const auto arrive = [](cl_event, cl_int, void*) { --callbacks_due; };
      await(clSetEventCallback(last, CL_COMPLETE, arrive, nullptr));
    }
    expect(clSetUserEventStatus(gate, CL_COMPLETE) == CL_SUCCESS, "a user event could not be set");
    settle(queue);
  }

  // False if the buffer is still mapped, and so no longer for kernels.
  bool write_through_map(cl_command_queue mapping, cl_command_queue unmapping) {
    cl_int status = CL_SUCCESS;
    auto* const mapped = static_cast<u32*>(clEnqueueMapBuffer(
        mapping, half_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 8, 4, 0, nullptr, nullptr, &status));
    if (!ok(status)) return true;
    expect(*mapped == model_.words[kItems + 2], "a map gave wrong data");
    const auto store = [](Model& model, u32 value) { model.words[kItems + 2] = value; };
    const cl_event unmap =
        enqueue(store, ++*mapped, clEnqueueUnmapMemObject, unmapping, half_, mapped);
    settle(unmapping);
    return unmap != nullptr;
  }

  void compare_texels(cl_command_queue queue) {
    std::array<u32, kItems> found{};
    if (ok(clEnqueueReadImage(queue, image_, CL_TRUE, kOrigin.data(), kWholeImage.data(), 0, 0,
                              found.data(), 0, nullptr, nullptr))) {
      expect(found == model_.texels, "an image gave wrong data");
    }
  }

  std::array<cl_device_id, 2> devices_{};
  Context context_;
  std::array<Queue, 2> queues_;
  Program program_;
  Kernel kernel_;
  Buffer words_, half_, image_;
  Sampler sampler_;
};

}  // namespace

RunResult varied_run() { return Run().go(); }

}  // namespace r600cl::test
