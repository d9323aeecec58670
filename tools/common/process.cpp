#include "tools/common/process.h"

#include <array>
#include <atomic>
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

int wait_for(pid_t child) {
  int status = 0;
  checked(TEMP_FAILURE_RETRY(waitpid(child, &status, 0)));
  return status;
}

int as_in_a_shell(int status) {
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::atomic<pid_t> running_command = 0;

void pass_on(int signal) {
  if (const pid_t child = running_command; child != 0) kill(child, signal);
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
  return error == ENOENT ? kCommandNotFound : kCommandNotExecutable;
}

int run_to_end(const std::vector<std::string>& command) {
  // Signals wait until there is a command to pass them on to.
  sigset_t all{}, usual{};
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, &usual);
  const pid_t child = checked(fork());
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &usual, nullptr);
    _exit(become(command));
  }
  running_command = child;
  std::signal(SIGTERM, pass_on);
  std::signal(SIGHUP, pass_on);
  const auto on_interrupt = std::signal(SIGINT, SIG_IGN);  // the terminal sends that to both
  sigprocmask(SIG_SETMASK, &usual, nullptr);

  const int status = wait_for(child);
  running_command = 0;
  std::signal(SIGINT, on_interrupt);
  if (WIFSIGNALED(status)) log_message(command.front() + ": " + strsignal(WTERMSIG(status)));
  return as_in_a_shell(status);
}

Captured run_captured(const std::vector<std::string>& command, std::chrono::seconds limit) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + limit;
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC));
  const pid_t child = checked(fork());
  if (child == 0) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    _exit(become(command));
  }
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
    captured.status = as_in_a_shell(wait_for(child));
  }
  return captured;
}

}  // namespace r600cl::tool
