#include <fmt/format.h>

#include "tests/runtime/faults/checked_run.h"

namespace r600cl::test {
namespace {

struct NoModel {};

class Run : CheckedRun<NoModel> {
 public:
  // The kernel's name shows that the answer is to this build, and not to one that was cut short.
  RunResult go(int number) {
    const char* source = "kernel void NAME(global uint* out) { *out = 7; }";
    constexpr std::string_view kOption = "-DNAME=";
    std::array<char, 32> options{};
    fmt::format_to(options.data(), "{}k{}", kOption, number);
    if (find({&device_, 1}) &&
        make(context_, clCreateContext, nullptr, 1, &device_, nullptr, nullptr) &&
        make(program_, clCreateProgramWithSource, context_, 1, &source, nullptr) &&
        ok(clBuildProgram(program_, 0, nullptr, options.data(), nullptr, nullptr))) {
      make(kernel_, clCreateKernel, program_, &options[kOption.size()]);
    }
    return result_;
  }

 private:
  cl_device_id device_ = nullptr;
  Context context_;
  Program program_;
  Kernel kernel_;
};

}  // namespace

RunResult build_run() {
  static int runs = 0;
  return Run().go(runs++);
}

}  // namespace r600cl::test
