#include "compiler/client/worker.h"

#include <array>
#include <csignal>
#include <cstring>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "compiler/binary/identity.h"

namespace r600cl::compiler {
namespace {

// The worker keeps to its own limit on processor time. The clock only catches one that is stopped
// or stuck, so it must leave room for a busy machine.
constexpr u64 kClockSecondsPerProcessorSecond = 20;
constexpr std::chrono::seconds kTimeToStart{14};
constexpr int kUnknownStatus = -1;

// An application that has closed its standard streams may still write to their numbers.
Descriptor above_standard_streams(Descriptor descriptor) {
  if (descriptor.get() > STDERR_FILENO) return descriptor;
  return Descriptor(fcntl(descriptor.get(), F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

struct SocketPair {
  SocketPair() {
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0, ends.data()) != 0)
      return;
    ours = above_standard_streams(Descriptor(ends[0]));
    theirs = above_standard_streams(Descriptor(ends[1]));
  }
  explicit operator bool() const { return ours && theirs; }

  Descriptor ours;
  Descriptor theirs;
};

// Nothing else of the application's environment concerns the compiler, least of all LD_PRELOAD.
std::vector<std::string> worker_environment() {
  // A large build spends a quarter of its time in malloc and on page faults. These halve that.
  std::vector<std::string> entries{
      "GLIBC_TUNABLES=glibc.malloc.tcache_count=1000:glibc.malloc.mxfast=0:glibc.malloc.hugetlb=1"};
  for (const char* name : {"LD_LIBRARY_PATH", "ASAN_OPTIONS", "UBSAN_OPTIONS", "TSAN_OPTIONS"}) {
    if (const char* value = secure_getenv(name))
      entries.push_back(fmt::format("{}={}", name, value));
  }
  return entries;
}

// The child gets only these descriptors, default signals, and a process group of its own,
// which keeps a Ctrl-C that the application handles from reaching it. Not a session: Linux would
// give that a share of the processor of its own, however nice the application is. Returns an errno.
int spawn(pid_t& pid, std::string path, int socket, int errors) {
  std::vector<std::string> entries = worker_environment();
  std::vector<char*> environment;
  for (std::string& entry : entries) environment.push_back(entry.data());
  environment.push_back(nullptr);
  const std::array<char*, 2> arguments{path.data(), nullptr};

  sigset_t all;
  sigset_t none;
  sigfillset(&all);
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  int error = posix_spawn_file_actions_adddup2(&actions, socket, STDIN_FILENO);
  if (error == 0) error = posix_spawn_file_actions_adddup2(&actions, errors, STDOUT_FILENO);
  if (error == 0) error = posix_spawn_file_actions_adddup2(&actions, errors, STDERR_FILENO);
  if (error == 0) error = posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  if (error == 0) {
    error = posix_spawn(&pid, path.c_str(), &actions, &attributes, arguments.data(),
                        environment.data());
  }
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  return error;
}

bool has_hung_up(int socket) {
  pollfd watched{.fd = socket};
  return socket < 0 || TEMP_FAILURE_RETRY(poll(&watched, 1, 0)) != 0;
}

ino_t inode_of(int descriptor) {
  struct stat status{};
  return fstat(descriptor, &status) == 0 && S_ISSOCK(status.st_mode) ? status.st_ino : 0;
}

}  // namespace

void Worker::End::open(Descriptor descriptor) {
  inode_ = inode_of(descriptor.get());
  descriptor_ = std::move(descriptor);
}

void Worker::End::close() {
  if (get() < 0) descriptor_.release();
  descriptor_ = Descriptor();
}

int Worker::End::get() const {
  return descriptor_ && inode_of(descriptor_.get()) == inode_ ? descriptor_.get() : -1;
}

Worker::Worker(std::string path) : path_(std::move(path)) { start_error_ = start(); }

int Worker::start() {
  SocketPair socket;
  if (!socket) return errno;
  SocketPair errors;
  if (!errors) return errno;
  pid_t pid = 0;
  if (const int error = spawn(pid, path_, socket.theirs.get(), errors.theirs.get())) return error;
  pid_ = pid;
  socket_.open(std::move(socket.ours));
  errors_.open(std::move(errors.ours));
  return 0;
}

Reply Worker::build(const Request& request, const std::function<void(std::string_view)>& list) {
  ready_ = false;
  if (start_error_ != 0) {
    return {.log = fmt::format("error: cannot start the compiler {}: {}\n", path_,
                               std::generic_category().message(start_error_))};
  }

  const Channel opening(socket_.get(), Channel::Clock::now() + kTimeToStart);
  opening.send(MessageKind::Hello, identity());
  const std::optional<Message> welcome = opening.receive();
  if (!welcome || welcome->kind != MessageKind::Welcome) {
    return {.log = fmt::format("{}error: {} does not answer as the compiler should; install r600cl "
                               "again\n",
                               stop_and_explain(), path_)};
  }
  if (welcome->text() != identity()) {
    return {.log = fmt::format("error: the compiler {} is from another version of r600cl; restart "
                               "the application, or install r600cl again\n",
                               path_)};
  }

  const std::chrono::seconds patience(
      std::min<u64>(request.seconds * kClockSecondsPerProcessorSecond, UINT32_MAX));
  const Channel channel(socket_.get(), Channel::Clock::now() + patience);
  channel.send(MessageKind::Request, write_request(request));
  bool stays = true;
  while (std::optional<Message> message = channel.receive()) {
    if (message->kind == MessageKind::Listing) {
      if (list) list(message->text());
    } else if (message->kind == MessageKind::Retiring) {
      stays = false;
    } else if (message->kind == MessageKind::Built) {
      ready_ = stays;
      return {.kind = Reply::Kind::Built, .binary = std::move(message->bytes)};
    } else {
      ready_ = stays;
      return {.kind = Reply::Kind::Failed, .log = message->text()};
    }
  }
  if (!channel.expired()) return {.kind = Reply::Kind::Failed, .log = stop_and_explain()};
  return {.kind = Reply::Kind::Failed,
          .log = fmt::format("error: the compiler gave no answer in {} s; R600CL_BUILD_SECONDS "
                             "raises the limit\n",
                             patience.count())};
}

std::string Worker::stop_and_explain() {
  std::string words(16 * kKiB, '\0');
  words.resize(std::max<ssize_t>(0, recv(errors_.get(), words.data(), words.size(), MSG_DONTWAIT)));
  const int status = stop();
  if (!words.empty()) return words.ends_with('\n') ? words : words + '\n';
  if (status == kUnknownStatus) return "error: the compiler ended unexpectedly\n";
  if (WIFSIGNALED(status)) {
    return fmt::format("error: the compiler was killed by signal {}\n", WTERMSIG(status));
  }
  return fmt::format("error: the compiler ended with status {}\n", WEXITSTATUS(status));
}

// The application may have reaped the process, and its number may then be another's. So it is
// signalled only while its socket shows that it lives; in any case it ends once that is closed.
int Worker::stop() {
  if (pid_ == 0) return kUnknownStatus;
  if (!has_hung_up(socket_.get())) kill(pid_, SIGKILL);
  const pid_t pid = pid_;
  const bool is_ending = socket_.get() >= 0;
  disown();
  int status = 0;
  const pid_t reaped = TEMP_FAILURE_RETRY(waitpid(pid, &status, is_ending ? 0 : WNOHANG));
  return reaped == pid ? status : kUnknownStatus;
}

void Worker::disown() {
  pid_ = 0;
  ready_ = false;
  socket_.close();
  errors_.close();
}

}  // namespace r600cl::compiler
