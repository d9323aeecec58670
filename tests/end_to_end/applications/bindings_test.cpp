// Khronos' C++ bindings at their default target, OpenCL 3.0.
#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_TARGET_OPENCL_VERSION 300  // as without it, but for a message from the header
#include <CL/opencl.hpp>
#include <gmock/gmock.h>

namespace r600cl::test {
namespace {

using testing::ElementsAre;

constexpr const char* kSquare = R"(
  int square(int);
  kernel void k(global int* data) { data[get_global_id(0)] = square(data[get_global_id(0)]); })";
constexpr const char* kDefinition = "int square(int x) { return x * x; }";

std::vector<int> run(const cl::Program& program,
                     cl::CommandQueue queue = cl::CommandQueue::getDefault()) {
  std::vector<int> data{1, 2, 3};
  const cl::Buffer buffer(data.begin(), data.end(), false);
  cl::KernelFunctor<cl::Buffer>(program, "k")(cl::EnqueueArgs(queue, cl::NDRange(data.size())),
                                              buffer)
      .wait();
  cl::copy(queue, buffer, data.begin(), data.end());
  return data;
}

// The constructor passes -cl-std=CL2.0.
TEST(Bindings, BuildInTheConstructor) {
  EXPECT_THAT(run(cl::Program(std::string(kSquare) + kDefinition, true)), ElementsAre(1, 4, 9));
}

TEST(Bindings, CompileAndLink) {
  const cl::Program first(kSquare), second(kDefinition);
  first.compile();
  second.compile();
  const cl::Program linked = cl::linkProgram(first, second);
  EXPECT_THAT(run(linked), ElementsAre(1, 4, 9));
  EXPECT_EQ(cl::Kernel(linked, "k").getArgInfo<CL_KERNEL_ARG_NAME>(0), "data");
}

}  // namespace
}  // namespace r600cl::test
