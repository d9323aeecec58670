#pragma once

namespace r600cl::test {

struct RunResult {
  int errors = 0;               // calls and commands that failed
  const char* wrong = nullptr;  // what the driver did that it may never do
};

// Finds a device, builds, transfers, launches, maps and releases. It goes on past errors as far as
// it can, and checks all data that it gets against the commands that completed. It allocates
// nothing itself.
RunResult typical_run();

}  // namespace r600cl::test
