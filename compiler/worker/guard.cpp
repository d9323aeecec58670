#include "compiler/worker/guard.h"

#include <csignal>
#include <cstring>

#include <llvm/Support/ErrorHandling.h>
#include <llvm/Support/thread.h>
#include <malloc.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <unistd.h>

namespace r600cl::worker {
namespace {

// Clang and LLVM recurse as deeply as the source nests.
constexpr u64 kStackBytes = 64 * kMiB;
constexpr u64 kLargeBytes = 256 * kMiB;

// A sanitizer maps terabytes.
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
constexpr bool kCanLimitMemory = false;
#else
constexpr bool kCanLimitMemory = true;
#endif

// Signal handlers read these, so they are plain arrays that are filled in beforehand.
using Text = std::array<char, 256>;
thread_local Text activity{"starting"};
Text time_advice;
Text memory_advice;
thread_local const char* stack_top = nullptr;

void set(Text& text, std::string_view value) {
  text.fill('\0');
  value.copy(text.data(), text.size() - 1);
}

[[noreturn]] void die(const char* what, const char* detail) {
  for (const char* part :
       {"error: the compiler ", what, " while ", std::as_const(activity).data(), detail, "\n"}) {
    if (write(STDERR_FILENO, part, std::strlen(part)) < 0) break;
  }
  _exit(1);
}

[[noreturn]] void out_of_memory() { die("ran out of memory", memory_advice.data()); }

void on_signal(int number, siginfo_t* info, void*) {
  if (number == SIGPROF) die("ran out of time", time_advice.data());
  const u64 depth = stack_top - static_cast<const char*>(info->si_addr);
  if (number == SIGSEGV && depth > kStackBytes / 2 && depth < 2 * kStackBytes) {
    die("ran out of stack", "; the program is nested too deeply");
  }
  die("crashed", number == SIGABRT ? " (abort)" : "; this is a fault in the compiler");
}

// For each thread. The handler needs a stack of its own, as the thread's may be the fault.
class HandlerStack {
 public:
  HandlerStack() {
    const stack_t stack{.ss_sp = bytes_.data(), .ss_size = bytes_.size()};
    sigaltstack(&stack, &earlier_);
    stack_top = static_cast<const char*>(__builtin_frame_address(0));
  }
  HandlerStack(const HandlerStack&) = delete;
  ~HandlerStack() { sigaltstack(&earlier_, nullptr); }

 private:
  std::vector<char> bytes_ = std::vector<char>(64 * kKiB);
  stack_t earlier_{};
};

void catch_failures() {
  struct sigaction action{};
  action.sa_sigaction = on_signal;
  action.sa_flags = SA_SIGINFO | SA_ONSTACK;
  for (const int number : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT, SIGPROF}) {
    sigaction(number, &action, nullptr);
  }

  std::set_new_handler(out_of_memory);
  llvm::install_bad_alloc_error_handler([](void*, const char*, bool) { out_of_memory(); });
  llvm::install_fatal_error_handler(
      [](void*, const char* reason, bool) { die("gave up", fmt::format(": {}", reason).c_str()); });
}

// Fresh pages cost more than much of a small build, so the heap keeps those that it has.
void keep_heap() {
  mallopt(M_ARENA_MAX, 1);
  mallopt(M_TOP_PAD, 4 * kMiB);
  mallopt(M_MMAP_THRESHOLD, 16 * kMiB);
  mallopt(M_TRIM_THRESHOLD, 32 * kMiB);
}

void set_timer(u32 seconds) {
  const itimerval timer{.it_value = {.tv_sec = seconds}};
  setitimer(ITIMER_PROF, &timer, nullptr);
}

}  // namespace

void run_guarded(int socket, const std::function<void()>& work) {
  keep_heap();
  llvm::thread(std::optional<unsigned>(kStackBytes), [&] {
    const HandlerStack stack;
    catch_failures();
    work();
    _exit(0);
  }).detach();

  // The thread that runs out of time must be the one to say what it was doing.
  sigset_t timer;
  sigemptyset(&timer);
  sigaddset(&timer, SIGPROF);
  pthread_sigmask(SIG_BLOCK, &timer, nullptr);
  pollfd driver{.fd = socket, .events = POLLRDHUP};
  TEMP_FAILURE_RETRY(poll(&driver, 1, -1));
  _exit(0);
}

void run_on_threads(u32 count, const std::function<void()>& work) {
  std::vector<llvm::thread> others;
  for (u32 i = 1; i < count; ++i) {
    others.emplace_back(std::optional<unsigned>(kStackBytes), [&] {
      const HandlerStack stack;
      work();
    });
  }
  work();
  for (llvm::thread& thread : others) thread.join();
}

Limits::Limits(u32 seconds, u32 memory_mb) {
  set(time_advice, fmt::format("; R600CL_BUILD_SECONDS sets the limit, now {}", seconds));
  set(memory_advice, fmt::format("; R600CL_BUILD_MEMORY_MB sets the limit, now {}", memory_mb));
  set_timer(seconds);

  // The limit is on data and stack. A share is left for the pages of Clang's and LLVM's code.
  rlimit limit{};
  getrlimit(RLIMIT_DATA, &limit);
  limit.rlim_cur = std::min<u64>(memory_mb * kMiB / 16 * 15, limit.rlim_max);
  if (kCanLimitMemory) setrlimit(RLIMIT_DATA, &limit);
}

Limits::~Limits() { set_timer(0); }

void set_activity(std::string_view what) { set(activity, what); }

bool has_grown_large() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.arena + heap.hblkhd > kLargeBytes;
}

}  // namespace r600cl::worker
