#include "tools/common/process.h"

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/log.h"
#include "tools/common/usage_error.h"

namespace r600cl::tool {
namespace {

int checked(int result) {
  if (result < 0) throw std::system_error(errno, std::generic_category(), "cannot run a command");
  return result;
}

pid_t start(const std::vector<std::string>& command, int output = -1) {
  const pid_t child = checked(fork());
  if (child != 0) return child;
  if (output >= 0) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
  }
  _exit(become(command));
}

int wait_for(pid_t child) {
  int status = 0;
  checked(waitpid(child, &status, 0));
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace

void require_command(const std::vector<std::string>& command) {
  if (command.empty()) throw UsageError("a command to run is needed");
  if (command.front().starts_with('-')) {
    throw UsageError("'" + command.front() + "' is neither an option nor a command to run");
  }
}

int become(std::vector<std::string> command) {
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execvp(words.front(), words.data());
  const int error = errno;
  log_message("cannot run " + command.front() + ": " + std::strerror(error));
  return error == ENOENT ? 127 : 126;
}

int run_to_end(const std::vector<std::string>& command) {
  const pid_t child = start(command);
  const auto previous = std::signal(SIGINT, SIG_IGN);
  const int status = wait_for(child);
  std::signal(SIGINT, previous);
  return status;
}

Captured run_captured(const std::vector<std::string>& command, std::chrono::seconds limit) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + limit;
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const pid_t child = start(command, ends[1]);
  close(ends[1]);

  Captured captured;
  std::array<char, 4096> block{};
  for (ssize_t size = 1; size > 0;) {
    pollfd readable{.fd = ends[0], .events = POLLIN};
    const auto left = ceil<milliseconds>(deadline - steady_clock::now()).count();
    captured.timed_out = left <= 0 || checked(poll(&readable, 1, static_cast<int>(left))) == 0;
    size = captured.timed_out ? 0 : read(ends[0], block.data(), block.size());
    if (size > 0) captured.output.append(block.data(), size);
  }
  close(ends[0]);

  // A process that is stuck in an ioctl on a hung card may never end, so it is not waited for.
  if (captured.timed_out) {
    kill(child, SIGKILL);
  } else {
    captured.status = wait_for(child);
  }
  return captured;
}

}  // namespace r600cl::tool
