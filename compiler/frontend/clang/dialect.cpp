#include "compiler/frontend/clang/dialect.h"

#include <algorithm>
#include <span>

#include <fmt/ranges.h>

#include "compiler/abi/language.h"
#include "hardware/isa/alu_ops.h"

namespace r600cl::frontend {
namespace {

constexpr unsigned kOpenClC11 = 110;
constexpr unsigned kOpenClC20 = 200;

// What the device offered when binaries had format 1. This list never grows.
constexpr auto kExtensionsOfFormat1 = std::to_array<std::string_view>({
    "cl_khr_byte_addressable_store",
    "cl_khr_global_int32_base_atomics",
    "cl_khr_global_int32_extended_atomics",
    "cl_khr_local_int32_base_atomics",
    "cl_khr_local_int32_extended_atomics",
});

}  // namespace

bool has_doubles(const compiler::BuildOptions& options, const compiler::Recipe& recipe) {
  return options.allows_doubles && !recipe.for_opencl_1_1 &&
         hw::has_doubles(hw::chip_of(recipe.family));
}

std::vector<std::string> dialect_arguments(const compiler::BuildOptions& options,
                                           const compiler::Recipe& recipe) {
  const bool for_opencl_1_1 = recipe.for_opencl_1_1;
  const unsigned version =
      options.version.value_or(for_opencl_1_1 ? kOpenClC11 : compiler::kDefaultLanguageVersion);
  // OpenCL C 3.0 is 2.0 with the features that the chips lack made optional, so it serves for both.
  const bool is_3_0 = version >= kOpenClC20;
  using Names = std::span<const std::string_view>;
  const Names offered =
      for_opencl_1_1 ? Names(kExtensionsOfFormat1) : compiler::kLanguageExtensions;
  std::string extensions =
      fmt::format("-cl-ext=-all,+cl_clang_storage_class_specifiers,+{}", fmt::join(offered, ",+"));
  if (has_doubles(options, recipe)) {
    extensions += fmt::format(",+{}", fmt::join(compiler::kDoubleExtensions, ",+"));
    if (is_3_0) extensions += ",+__opencl_c_fp64";
  }
  const std::string device = fmt::format("-D__OPENCL_VERSION__={}",
                                         for_opencl_1_1 ? kOpenClC11 : compiler::kOpenClVersion);
  if (is_3_0) {
    extensions += ",+__opencl_c_images";
    if (std::ranges::count(offered, "cl_khr_3d_image_writes") != 0) {
      extensions += ",+__opencl_c_3d_image_writes";
    }
    return {"-cl-std=CL3.0", extensions, device};
  }
  // Programs for 1.1 use some things of 1.2: popcount; !, && and || on floats; and `static` after
  // they have disabled all extensions. So all are parsed as 1.2.
  return {"-cl-std=CL1.2", extensions, device, "-U__OPENCL_C_VERSION__",
          fmt::format("-D__OPENCL_C_VERSION__={}", version)};
}

}  // namespace r600cl::frontend
