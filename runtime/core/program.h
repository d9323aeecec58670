#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include <CL/cl.h>

#include "compiler/abi/program.h"
#include "compiler/client/compiler.h"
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
    compiler::BinaryType type = compiler::BinaryType::Executable;  // of the binary
    // After an executable was built successfully.
    std::shared_ptr<const compiler::Program> compiled;
    std::shared_ptr<const LoadedProgram> loaded;

    bool can_run() const { return status == CL_BUILD_SUCCESS && compiled; }
  };

  enum class Origin : u8 { Source, Binaries, Link };

  // The objects and libraries to link, by the device's index in the context.
  using LinkInputs = std::map<size_t, std::vector<std::shared_ptr<const Binary>>>;
  // Called at the end of a build, whether or not it succeeded.
  using Done = std::function<void()>;

  // For all the context's devices.
  Program(Context& context, std::string source);
  // Each build has a device, and a binary unless the program is yet to be linked.
  Program(Context& context, Origin origin, std::vector<Build> builds);

  Origin origin() const { return origin_; }
  const std::string& source() const { return source_; }
  std::span<const size_t> devices() const { return devices_; }

  // A copy, in the order of devices(), as another thread may be building.
  std::vector<Build> builds() const;

  // These work for some of devices(). They throw if they cannot start; otherwise they call `done`
  // at the end, and then throw if a device's build failed.
  void build(std::span<const size_t> devices, const std::string& options, const Done& done);
  void compile(std::span<const size_t> devices, const std::string& options,
               const std::vector<compiler::IncludedFile>& headers, const Done& done);
  void link(const LinkInputs& inputs, const std::string& options, const Done& done);

  // These throw unless the program is built. Many drivers let an application skip building a
  // program that it made from binaries, so these do that first if need be.
  std::vector<std::string> kernel_names();
  Ref<Kernel> create_kernel(std::string_view name);

  // While it has kernels, a program cannot be built again.
  void kernel_destroyed() noexcept { --kernel_count_; }

 private:
  // Building, compiling or linking.
  struct Step {
    const char* name;
    cl_int invalid_options;
    cl_int failure;
    std::function<compiler::BuildResult(const Build&, hw::Family)> run;

    cl_int error_code(compiler::BuildStatus status) const;
  };

  void take_step(const Step& step, std::span<const size_t> devices, const std::string& options,
                 const Done& done);
  std::vector<Build> begin_build(std::span<const size_t> devices, const std::string& options);
  cl_int run(const Step& step, std::vector<Build>& builds) const;
  void end_build(std::vector<Build>& builds) noexcept;
  void build_binaries_if_unbuilt();
  Build& build_for(size_t device);
  const Build& first_built() const;

  std::string source_;
  Origin origin_;
  std::vector<size_t> devices_;

  std::mutex unasked_build_mutex_;
  mutable std::mutex mutex_;
  std::vector<Build> builds_;
  std::atomic<size_t> kernel_count_ = 0;
};

}  // namespace r600cl::runtime
