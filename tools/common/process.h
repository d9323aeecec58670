// Running other programs. No shell sees the words.
#pragma once

#include <chrono>
#include <string>
#include <vector>

namespace r600cl::tool {

// Throws UsageError unless these words of the command line can be a command.
void require_command(const std::vector<std::string>& command);

// A shell's exit statuses.
inline constexpr int kCommandNotExecutable = 126;
inline constexpr int kCommandNotFound = 127;

// Replaces this process. If that fails, says why and returns one of those.
int become(std::vector<std::string> command);

// Runs a command to its end, and gives its status: 128 + N after signal N. Ctrl-C, SIGTERM and
// SIGHUP end the command and not this process, which can then still report on it.
int run_to_end(const std::vector<std::string>& command);

struct Captured {
  int status = 0;
  bool timed_out = false;  // and was killed
  std::string output;      // standard output and error together
};
Captured run_captured(const std::vector<std::string>& command, std::chrono::seconds limit);

}  // namespace r600cl::tool
