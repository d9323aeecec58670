#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <CL/cl.h>

#include "compiler/abi/program.h"
#include "runtime/core/context.h"
#include "runtime/gpu/engine.h"

namespace r600cl::runtime {

class Kernel;

using Binary = std::vector<u8>;

class Program : public InContext<Kind::Program, cl_program> {
 public:
  // What the program is on one of its devices.
  struct Build {
    size_t device = 0;  // in the context
    cl_build_status status = CL_BUILD_NONE;
    std::string options;
    std::string log;
    std::shared_ptr<const Binary> binary;
    // After a successful build.
    std::shared_ptr<const compiler::Program> compiled;
    std::shared_ptr<const LoadedProgram> loaded;
  };

  // For all the context's devices.
  Program(Context& context, std::string source);
  // Each build has a device and a binary.
  Program(Context& context, std::vector<Build> from_binaries);

  const std::string& source() const { return source_; }
  std::span<const size_t> devices() const { return devices_; }

  // A copy, in the order of devices(), as another thread may be building.
  std::vector<Build> builds() const;

  // Builds for some of devices(). Throws if it cannot start; otherwise calls `done` at the end, and
  // then throws if a build failed.
  void build(std::span<const size_t> devices, const std::string& options,
             const std::function<void()>& done);

  // These throw unless the program is built. Many drivers let an application skip building a
  // program that it made from binaries, so these do that first if need be.
  std::vector<std::string> kernel_names();
  Ref<Kernel> create_kernel(std::string_view name);

  // While it has kernels, a program cannot be built again.
  void kernel_destroyed() noexcept { --kernel_count_; }

 private:
  std::vector<Build> begin_build(std::span<const size_t> devices, const std::string& options);
  cl_int compile(std::vector<Build>& builds) const;
  void end_build(std::vector<Build>& builds) noexcept;
  void build_binaries_if_unbuilt();
  Build& build_for(size_t device);
  const Build& first_built() const;

  std::string source_;
  bool from_source_;
  std::vector<size_t> devices_;

  std::mutex unasked_build_mutex_;
  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  std::atomic<size_t> kernel_count_ = 0;
};

}  // namespace r600cl::runtime
