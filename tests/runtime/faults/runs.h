// Small programs for faults to strike. Each goes on past errors as far as it can, and checks all
// data that it gets against the commands that completed. They allocate nothing themselves.
#pragma once

namespace r600cl::test {

struct RunResult {
  int errors = 0;               // calls and commands that failed
  const char* wrong = nullptr;  // what the driver did that it may never do
};

// Finds a device, builds, transfers, launches, maps and releases.
RunResult typical_run();

// What that leaves out: two devices in one context, binaries, an image, a sub-buffer, commands that
// wait for a user event, a map for writing, and callbacks.
RunResult varied_run();

// Builds a program that this process has not built before.
RunResult build_run();

}  // namespace r600cl::test
