// printf, from the source to standard output.
#include <algorithm>
#include <numeric>
#include <sstream>

#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using testing::internal::CaptureStdout;
using testing::internal::GetCapturedStdout;

template <class... Arguments>
std::string output_of(const Session& cl, const Kernel& kernel, size_t items,
                      const Arguments&... arguments) {
  CaptureStdout();
  cl.launch(kernel, {items}, {}, arguments...);
  return GetCapturedStdout();
}

// `one` is 1, which the compiler does not know.
std::string output_of(const std::string& body, const std::string& options = "-Werror") {
  const Session cl;
  return output_of(cl, cl.kernel("kernel void k(int one) {" + body + "}", "k", options), 1, 1);
}

std::vector<u32> sorted_numbers(const std::string& text) {
  std::istringstream in(text);
  std::vector<u32> numbers{std::istream_iterator<u32>(in), {}};
  std::ranges::sort(numbers);
  return numbers;
}

TEST(Printf, FormatsScalars) {
  for (const char* options : {"-Werror", "-cl-opt-disable", "-cl-std=CL1.1"}) {
    EXPECT_EQ(output_of(R"(
        printf("%d %+05i %u %#x %o %hhd %hu|", -one, 42, -one, 255, 8, (char)-3, (ushort)-one);
        printf("%ld %lX %c %%|", -5000000000L * one, 0xABCDEF0123UL, 'x');
        printf("%f %.2e %g %a %F|", 1.5f * one, 1234.5f, 0.25f, 1.0f, INFINITY);
        printf("%-5s|%.2s|%*.*f|", one ? "ab" : "c", "wxyz", 6, one, 2.0f);)",
                        options),
              "-1 +0042 4294967295 0xff 10 -3 65535|-5000000000 ABCDEF0123 x %|"
              "1.500000 1.23e+03 0.25 0x1p+0 INF|ab   |wx|   2.0|");
  }
}

TEST(Printf, FormatsVectors) {
  EXPECT_EQ(output_of(R"(
      printf("%2.2v4hlf %#v2hhx %v3hd %v2ld", (float4)(one, 2, 3, 4), (uchar2)(0xFA, one),
             (short3)(-one, 2, 3), (long2)(-one, 1L << 40));)"),
            "1.00,2.00,3.00,4.00 0xfa,0x1 -1,2,3 -1,1099511627776");
  EXPECT_EQ(output_of(R"(printf("%v2d %v2g", (char2)(-one, 2), (float2)(one));)", ""), "-1,2 1,1");
}

TEST(Printf, KeepsTextAsText) {
  EXPECT_EQ(output_of(R"(printf("%s %n %s %f %v4d %d %", "%s%n", one, one, one);)", ""),
            "%s%n %n %s %f %v4d %d %");
  EXPECT_EQ(output_of(R"(printf("%99999999999d%*d", one, INT_MIN, one);)", "").size(), 2 * 4096);
}

TEST(Printf, PrintsForEveryWorkItemOfASplitLaunch) {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(
      void say(uint n) { printf("%u\n", n); }
      kernel void k() { if (get_global_id(0) % 100 == 0) say(get_global_id(0) / 100); })",
                                  "k");
  EXPECT_EQ(query<cl_uint>(clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS), 0);
  std::vector<u32> expected(700);
  std::iota(expected.begin(), expected.end(), 0);
  CaptureStdout();
  cl.launch(kernel, {70'000}, {1});  // more work-groups than one dispatch takes
  EXPECT_EQ(sorted_numbers(GetCapturedStdout()), expected);
}

TEST(Printf, KeepsTheOrderOfLaunches) {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(kernel void k(int n) { printf("%d", n); })", "k");
  CaptureStdout();
  for (int n = 0; n < 5; ++n) {
    set_arguments(kernel, n);
    cl.enqueue(kernel, {1}, {1});
  }
  cl.finish();
  EXPECT_EQ(GetCapturedStdout(), "01234");
}

TEST(Printf, PrintsJustTheCallsThatSucceedWhenTheBufferFills) {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(
      kernel void k(global int* out) {
        out[get_global_id(0)] = printf("%u\n", (uint)get_global_id(0), (long16)0);
      })",
                                  "k");
  constexpr size_t kItems = 8192;
  const Buffer out = cl.buffer(kItems * sizeof(int));
  const std::vector<u32> printed = sorted_numbers(output_of(cl, kernel, kItems, out));
  const std::vector<int> results = cl.read<int>(out);
  std::vector<u32> succeeded;
  for (u32 i = 0; i < kItems; ++i) {
    if (results[i] == 0) succeeded.push_back(i);
  }
  EXPECT_EQ(printed, succeeded);
  EXPECT_EQ(printed.size(), kMiB / 140);
  EXPECT_EQ(std::ranges::count(results, -1), kItems - printed.size());
}

TEST(Printf, LeavesItsNameToTheProgram) {
  const Session cl;
  const Buffer out = cl.buffer(sizeof(int));
  for (const char* own : {"int printf(int x) { return x + 1; }", "#define printf(x) (x + 1)",
                          "constant int printf = 8;\n#define printf(x) printf"}) {
    const std::string source =
        own + std::string("\nkernel void k(global int* p) { *p = printf(7); }");
    EXPECT_EQ(output_of(cl, cl.kernel(source, "k", "-Werror"), 1, out), "");
    EXPECT_EQ(cl.read<int>(out)[0], 8);
  }
  EXPECT_EQ(output_of(cl,
                      cl.kernel(R"(
      #pragma OPENCL EXTENSION cl_amd_printf : enable
      int printf(constant const char*, ...);
      kernel void k() { printf("%d", cl_amd_printf); })",
                                "k", "-Werror"),
                      1),
            "1");
}

}  // namespace
}  // namespace r600cl::test
