// What the compiler's tests share.
#pragma once

#include <cstdlib>

#include <gmock/gmock.h>

#include "compiler/client/compiler.h"
#include "compiler/client/worker.h"
#include "support/installation.h"
#include "tests/harness/files.h"

namespace r600cl::compiler {

using testing::HasSubstr;
using testing::Not;

// Every build in this process is to reach a worker.
inline const int kCacheIsOff = setenv("R600CL_CACHE_DIR", "", 1);

inline constexpr hw::Family kChip = hw::Family::Cedar;

inline std::string kernel_with(std::string_view body) {
  return fmt::format("kernel void k(global int* out) {{\n{}\n}}\n", body);
}

inline const std::string kSmallKernel = kernel_with("out[get_global_id(0)] = 7;");

// Throws the log if the build fails.
inline Program program_of(std::string_view source, std::string_view options = "") {
  const BuildResult result = build(source, options, kChip);
  if (!result.ok()) throw std::runtime_error(result.log);
  return *result.program;
}

inline std::string failure_of(std::string_view source, std::string_view options = "") {
  const BuildResult result = build(source, options, kChip);
  EXPECT_EQ(result.status, BuildStatus::Failure) << result.log;
  return result.log;
}

inline std::string worker_path() { return private_directory() + "/r600cl-compiler"; }

inline Request request_for(std::string source, std::string options = "") {
  const Settings defaults;
  return {.recipe = {.family = kChip, .source = std::move(source), .options = std::move(options)},
          .backend = defaults.backend,
          .seconds = defaults.build_seconds,
          .memory_mb = defaults.build_memory_mb};
}

inline std::string repeated(std::string_view text, size_t count) {
  std::string all;
  while (count-- > 0) all += text;
  return all;
}

}  // namespace r600cl::compiler
