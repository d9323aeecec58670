#include "runtime/core/program.h"

#include <algorithm>

#include <fmt/core.h>

#include "runtime/core/error.h"
#include "runtime/core/kernel.h"

namespace r600cl::runtime {
namespace {

// The line of a log that best says why the build failed.
std::string_view first_error(std::string_view log) {
  const size_t error = log.find("error:");
  if (error != std::string_view::npos) log.remove_prefix(log.rfind('\n', error) + 1);
  return log.substr(0, log.find('\n'));
}

}  // namespace

cl_int Program::Step::error_code(compiler::BuildStatus status) const {
  switch (status) {
    case compiler::BuildStatus::InvalidOptions: return invalid_options;
    case compiler::BuildStatus::InvalidBinary: return CL_INVALID_BINARY;
    case compiler::BuildStatus::NoCompiler:
      return failure == CL_LINK_PROGRAM_FAILURE ? CL_LINKER_NOT_AVAILABLE
                                                : CL_COMPILER_NOT_AVAILABLE;
    default: return failure;
  }
}

Program::Program(Context& context, std::string source)
    : InContext(context), source_(std::move(source)), origin_(Origin::Source) {
  for (size_t device = 0; device < context.devices().size(); ++device) {
    devices_.push_back(device);
    builds_.push_back({.device = device});
  }
}

Program::Program(Context& context, Origin origin, std::vector<Build> builds)
    : InContext(context), origin_(origin), builds_(std::move(builds)) {
  for (const Build& build : builds_) devices_.push_back(build.device);
}

std::vector<Program::Build> Program::builds() const {
  const std::lock_guard lock(mutex_);
  return builds_;
}

void Program::build(std::span<const size_t> devices, const std::string& options, const Done& done) {
  require(origin_ != Origin::Link, CL_INVALID_OPERATION, "the program was made by linking");
  const auto build_one = [&](const Build& build, hw::Family family) {
    return origin_ == Origin::Source ? compiler::build(source_, options, family)
                                     : compiler::build_from_binary(*build.binary, options, family);
  };
  take_step({"build", CL_INVALID_BUILD_OPTIONS, CL_BUILD_PROGRAM_FAILURE, build_one}, devices,
            options, done);
}

void Program::compile(std::span<const size_t> devices, const std::string& options,
                      const std::vector<compiler::IncludedFile>& headers, const Done& done) {
  require(origin_ == Origin::Source, CL_INVALID_OPERATION, "the program has no source");
  const auto compile_one = [&](const Build&, hw::Family family) {
    return compiler::compile_object(source_, options, family, headers);
  };
  take_step({"compilation", CL_INVALID_COMPILER_OPTIONS, CL_COMPILE_PROGRAM_FAILURE, compile_one},
            devices, options, done);
}

void Program::link(const LinkInputs& inputs, const std::string& options, const Done& done) {
  const auto link_one = [&](const Build& build, hw::Family family) {
    std::vector<std::span<const u8>> binaries;
    for (const auto& binary : inputs.at(build.device)) binaries.emplace_back(*binary);
    return compiler::link(binaries, options, family);
  };
  std::vector<size_t> devices;
  for (const auto& [device, binaries] : inputs) devices.push_back(device);
  take_step({"link", CL_INVALID_LINKER_OPTIONS, CL_LINK_PROGRAM_FAILURE, link_one}, devices,
            options, done);
}

void Program::take_step(const Step& step, std::span<const size_t> devices,
                        const std::string& options, const Done& done) {
  std::vector<Build> builds = begin_build(devices, options);
  std::exception_ptr failure;
  try {
    if (const cl_int error = run(step, builds)) {
      const Build& failed = *std::ranges::find(builds, CL_BUILD_ERROR, &Build::status);
      throw Error(error, fmt::format("the {} for {} failed (see its log): {}", step.name,
                                     context().devices()[failed.device]->facts().name,
                                     first_error(failed.log)));
    }
  } catch (...) {
    failure = std::current_exception();
  }
  end_build(builds);
  done();
  if (failure) std::rethrow_exception(failure);
}

// The work is done on copies, without the lock, so that other threads can watch the status.
std::vector<Program::Build> Program::begin_build(std::span<const size_t> devices,
                                                 const std::string& options) {
  const std::lock_guard lock(mutex_);
  require(kernel_count_ == 0, CL_INVALID_OPERATION, "the program still has kernels");
  std::vector<Build> builds;
  for (const size_t device : devices) {
    const Build& old = build_for(device);
    require(old.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
            "another thread is building the program");
    builds.push_back({.device = device,
                      .status = CL_BUILD_ERROR,
                      .options = options,
                      .binary = origin_ == Origin::Source ? nullptr : old.binary,
                      .type = old.type});
  }
  for (const size_t device : devices) build_for(device).status = CL_BUILD_IN_PROGRESS;
  return builds;
}

// Gives the error of the first build that fails.
cl_int Program::run(const Step& step, std::vector<Build>& builds) const {
  cl_int error = CL_SUCCESS;
  std::map<hw::Family, compiler::BuildResult> results;  // equal chips share one compilation
  for (Build& build : builds) {
    const hw::Family family = context().devices()[build.device]->chip().family;
    if (origin_ != Origin::Source || !results.contains(family)) {
      results[family] = step.run(build, family);
    }
    const compiler::BuildResult& result = results[family];
    build.log = result.log;
    if (result.ok()) {
      build.binary = std::make_shared<Binary>(result.binary);
      build.type = result.type;
      if (result.program) {
        build.loaded =
            std::make_shared<LoadedProgram>(context().engine(build.device).load(result.program));
        build.compiled = result.program;
      }
      build.status = CL_BUILD_SUCCESS;
    } else if (error == CL_SUCCESS) {
      error = step.error_code(result.status);
    }
  }
  return error;
}

void Program::end_build(std::vector<Build>& builds) noexcept {
  const std::lock_guard lock(mutex_);
  for (Build& build : builds) std::swap(build_for(build.device), build);
}

void Program::build_binaries_if_unbuilt() {
  if (origin_ != Origin::Binaries) return;
  const std::lock_guard lock(unasked_build_mutex_);
  const auto is_unbuilt = [](const Build& build) {
    return build.status == CL_BUILD_NONE && build.type == compiler::BinaryType::Executable;
  };
  if (!std::ranges::all_of(builds(), is_unbuilt)) return;
  try {
    build(devices_, "", [] {});
  } catch (const Error& error) {
    throw Error(CL_INVALID_PROGRAM_EXECUTABLE, error.what());
  }
}

Program::Build& Program::build_for(size_t device) {
  return *std::ranges::find(builds_, device, &Build::device);
}

const Program::Build& Program::first_built() const {
  const auto built = std::ranges::find_if(builds_, &Build::can_run);
  require(built != builds_.end(), CL_INVALID_PROGRAM_EXECUTABLE,
          "the program has not been built successfully");
  return *built;
}

std::vector<std::string> Program::kernel_names() {
  build_binaries_if_unbuilt();
  const std::lock_guard lock(mutex_);
  const auto is_everywhere = [&](const std::string& name) {
    return std::ranges::all_of(builds_, [&](const Build& build) {
      return !build.can_run() || build.compiled->find_kernel(name) != nullptr;
    });
  };
  std::vector<std::string> names;
  for (const compiler::Kernel& kernel : first_built().compiled->kernels) {
    if (is_everywhere(kernel.name)) names.push_back(kernel.name);
  }
  return names;
}

Ref<Kernel> Program::create_kernel(std::string_view name) {
  build_binaries_if_unbuilt();
  const std::lock_guard lock(mutex_);
  first_built();
  std::vector<Kernel::DeviceCode> code(context().devices().size());
  for (const Build& build : builds_) {
    if (!build.can_run()) continue;
    code[build.device] = {build.compiled, build.loaded, build.compiled->find_kernel(name)};
  }
  Ref<Kernel> kernel = make<Kernel>(*this, name, std::move(code));
  ++kernel_count_;
  return kernel;
}

}  // namespace r600cl::runtime
