// Buffers of any size whose contents are cheap to set, change and check.
#pragma once

#include <gtest/gtest.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {

// A buffer is too large to check whole, so it holds marks, evenly spaced, the last at its very end.
inline constexpr u32 kMarks = 8;
inline constexpr const char* kSource = R"(
    void step(global uint* buffer, uint words) {
      if (buffer) buffer[words - 1 - get_global_id(0) * (words / 8)] += 1;
    }
    kernel void step_marks(global uint* a, uint a_words, global uint* b, uint b_words,
                           global uint* c, uint c_words) {
      step(a, a_words);
      step(b, b_words);
      step(c, c_words);
    })";

struct Marked {
  Buffer buffer;
  u32 words = 0;
  u32 mark = 0;

  size_t offset(u32 index) const { return size_t{words - 1 - index * (words / kMarks)} * 4; }
};

class Memory : public testing::Test {
 protected:
  u64 ask(cl_device_info name) const { return query<cl_ulong>(clGetDeviceInfo, cl.device(), name); }

  Marked make(u64 bytes) {
    Marked made{cl.buffer(bytes / 4 * 4), static_cast<u32>(bytes / 4), next_mark += 1000};
    std::array<u32, kMarks> marks{};
    for (u32 i = 0; i < kMarks; ++i) {
      marks[i] = made.mark + i * 100;
      check(clEnqueueFillBuffer(cl.queue(), made.buffer, &marks[i], 4, made.offset(i), 4, 0,
                                nullptr, nullptr));
    }
    return made;
  }

  // Up to three buffers, in one launch.
  void step(const std::vector<Marked*>& buffers) {
    for (cl_uint i = 0; i < 3; ++i) {
      set_argument(kernel, 2 * i, i < buffers.size() ? buffers[i]->buffer.get() : nullptr);
      set_argument(kernel, 2 * i + 1, i < buffers.size() ? buffers[i]->words : 0);
    }
    cl.enqueue(kernel, {kMarks}, {});
    for (Marked* buffer : buffers) ++buffer->mark;
  }

  void expect_intact(const std::vector<Marked>& buffers) const {
    for (const Marked& marked : buffers) {
      std::array<u32, kMarks> found{}, expected{};
      for (u32 i = 0; i < kMarks; ++i) {
        expected[i] = marked.mark + i * 100;
        check(clEnqueueReadBuffer(cl.queue(), marked.buffer, i == kMarks - 1, marked.offset(i), 4,
                                  &found[i], 0, nullptr, nullptr));
      }
      ASSERT_EQ(found, expected) << "buffer " << &marked - buffers.data();
    }
  }

  // Three buffers, drawn at random, that together are no more than the largest allocation.
  void step_any(std::vector<Marked>& buffers) {
    std::vector<Marked*> chosen;
    u64 bytes = 0;
    for (int draw = 0; draw < 3; ++draw) {
      Marked* const buffer = &buffers[random() % buffers.size()];
      if (std::ranges::count(chosen, buffer) > 0 || bytes + buffer->words * 4ULL > largest)
        continue;
      bytes += buffer->words * 4ULL;
      chosen.push_back(buffer);
    }
    step(chosen);
  }

  template <class Action>
  static void expect_no_room(Action action) {
    try {
      action();
      ADD_FAILURE() << "there was room";
    } catch (const OpenClError& error) {
      EXPECT_EQ(error.code, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    }
  }

  Session cl;
  Kernel kernel = cl.kernel(kSource, "step_marks");
  u64 total = ask(CL_DEVICE_GLOBAL_MEM_SIZE);
  u64 largest = ask(CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  u32 next_mark = 0;
  std::mt19937_64 random{1};
};

}  // namespace r600cl::test
