// The subcommands of r600cl. Each returns the exit status, or throws: UsageError for status 2, and
// any other exception for status 1.
#pragma once

#include <string>
#include <vector>

#include "support/types.h"
#include "tools/common/usage_error.h"

namespace r600cl::tool {

struct CompileOptions {
  std::string file;
  std::string chip;
  std::string output;
  std::string kernel;
  std::vector<std::string> preprocessor_options;  // -D, -U and -I with their values, in order
  std::vector<std::string> build_options;
  u32 group_size = 64;
  bool stats = false;
  bool json = false;
};
int compile(const CompileOptions& options);

struct DisassembleOptions {
  std::string file;
  std::string chip;
  std::string kernel;
  bool json = false;
};
int disassemble(const DisassembleOptions& options);

struct DevicesOptions {
  bool any_card = false;
  bool json = false;
};
int devices(const DevicesOptions& options);

struct SelftestOptions {
  std::string step;  // if set, the one step to run in this process
  u32 device = 0;    // for that step
  u32 seconds = 60;
  bool risky = false;
  bool json = false;
};
int selftest(const SelftestOptions& options);

struct ShimOptions {
  std::string chips;
  std::vector<std::string> command;
  bool skip_shaders = false;
};
int shim(const ShimOptions& options);

struct CheckOptions {
  std::string chip;
  std::vector<std::string> command;
};
inline constexpr int kFoundFaults = 3;
int check(const CheckOptions& options);

struct ProfileOptions {
  std::string chip;
  std::string json_file;
  std::string html_file;
  std::vector<std::string> command;
};
int profile(const ProfileOptions& options);

}  // namespace r600cl::tool
