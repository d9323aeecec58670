// Running other programs. No shell sees the words.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace r600cl::tool {

// Throws UsageError unless these words of the command line can be a command.
void require_command(const std::vector<std::string>& command);

// Replaces this process. If that fails, says why and returns a shell's status: 126 or 127.
int become(std::vector<std::string> command);

// Runs a command to its end, leaving Ctrl-C to it. Gives its status: 128 + N after signal N.
int run_to_end(const std::vector<std::string>& command);

struct Captured {
  int status = 0;
  bool timed_out = false;  // and was killed
  std::string output;      // standard output and error together
};
Captured run_captured(const std::vector<std::string>& command, std::chrono::seconds limit);

}  // namespace r600cl::tool
