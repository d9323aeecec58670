#pragma once

#include <gmock/gmock.h>

#include "tests/harness/files.h"

namespace r600cl::test {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

// Runs the command with these words, after the NAME=value words of `environment`.
inline Finished r600cl(const std::vector<std::string>& words,
                       const std::vector<std::string>& environment = {}) {
  std::vector<std::string> command = {"R600CL_DEVICE=sim:cedar",
                                      "R600CL_CACHE_DIR=" + build_path("tests/cache")};
  command.insert(command.end(), environment.begin(), environment.end());
  command.push_back(build_path("bin/r600cl"));
  command.insert(command.end(), words.begin(), words.end());
  return run_command(command);
}

inline void expect_failure(const Finished& finished, int status, const std::string& cause) {
  EXPECT_EQ(finished.status, status);
  EXPECT_THAT(finished.errors, HasSubstr(cause));
}

}  // namespace r600cl::test
