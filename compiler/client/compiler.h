// The compiler as the driver and the tool see it. No LLVM is loaded into the caller's process:
// programs are built by a worker process, which starts at the first miss in the disk cache.
//
// Every function may be called from any thread, blocks until it is done, and throws nothing but
// std::bad_alloc.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/abi/program.h"
#include "compiler/binary/identity.h"
#include "hardware/family.h"

namespace r600cl::compiler {

enum class BuildStatus : std::uint8_t {
  Success,
  InvalidOptions,  // CL_INVALID_BUILD_OPTIONS
  InvalidBinary,   // CL_INVALID_BINARY
  Failure,         // CL_BUILD_PROGRAM_FAILURE: the source is at fault, or the worker died on it
  NoCompiler,      // CL_COMPILER_NOT_AVAILABLE: the worker is missing or from another release
};

struct BuildResult {
  BuildStatus status = BuildStatus::Failure;
  std::string log;                         // warnings; and unless it succeeded, the cause
  std::shared_ptr<const Program> program;  // on success
  std::vector<std::uint8_t> binary;        // on success: CL_PROGRAM_BINARIES

  [[nodiscard]] bool ok() const { return status == BuildStatus::Success; }
};

// Compiles OpenCL C. `options` are as given to clBuildProgram; R600CL_BUILD_OPTIONS is added and
// R600CL_BACKEND obeyed here. `file_name` is what the log calls the source, and its folder is
// searched first for files included in quotes.
BuildResult build(std::string_view source, std::string_view options, hw::Family family,
                  std::string_view file_name = "input.cl");

// Whether `binary` is a whole program binary for this chip: clCreateProgramWithBinary's check.
// Returns the reason if it is not, and an empty string if it is. Starts no worker.
std::string check_binary(std::span<const std::uint8_t> binary, hw::Family family);

// clBuildProgram for a program made from a binary. One that this very compiler made is used as it
// is; any other is rebuilt from the source that it carries. `options` are only checked.
BuildResult build_from_binary(std::span<const std::uint8_t> binary, std::string_view options,
                              hw::Family family);

}  // namespace r600cl::compiler
