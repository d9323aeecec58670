// The worker process: its failures, and the hosts that it must live with.
#include <cerrno>
#include <csignal>
#include <fstream>

#include <fcntl.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

namespace fs = std::filesystem;

const std::string kCrash = "#pragma clang __debug crash\n";

// Keeps the preprocessor busy for as long as it is allowed, in little memory.
std::string endless_source() {
  std::string text = "#define A0 " + repeated("1+", 1000) + "\n";
  for (int i = 1; i <= 40; ++i) text += fmt::format("#define A{0} A{1} A{1}\n", i, i - 1);
  return text + "#if A40 1\n#endif\n";
}

// The workers that this process started and has not reaped.
std::vector<pid_t> our_workers() {
  std::vector<pid_t> pids;
  for (const fs::path& entry : fs::directory_iterator("/proc")) {
    pid_t pid = 0;
    pid_t parent = 0;
    std::string name;
    char state = 0;
    std::ifstream(entry / "stat") >> pid >> name >> state >> parent;
    if (parent == getpid() && name == "(r600cl-compiler)") pids.push_back(pid);
  }
  return pids;
}

void require(bool holds, const char* what) {
  if (!holds) throw std::runtime_error(what);
}

void build_twice_around_a_crash() {
  program_of(kSmallKernel);
  require(build(kCrash, "", kChip).log.starts_with("error: the compiler crashed"), "no crash");
  program_of(kSmallKernel);
}

// Runs `host` in a forked process, which starts with no worker and must not throw.
void expect_host_lives(const std::function<void()>& host) {
  EXPECT_EXIT((host(), _exit(0)), testing::ExitedWithCode(0), "");
}

TEST(Worker, StaysForLaterBuildsAndAfterErrors) {
  expect_host_lives([] {
    require(our_workers().empty(), "a worker before any build");
    program_of(kSmallKernel);
    const std::vector<pid_t> first = our_workers();
    build("wrong", "", kChip);
    program_of(kSmallKernel);
    require(first.size() == 1 && our_workers() == first, "another worker");
  });
}

TEST(Worker, MakesTheSameBinaryWhateverItBuiltBefore) {
  const auto hard = [](const char* name) {
    return request_for(test::read_file(test::source_path("tests/data/hard/") + name));
  };
  Worker fresh(worker_path());
  Worker used(worker_path());
  for (const char* name : {"sin_pow.cl", "struct_argument.cl", "div64.cl"}) used.build(hard(name));
  for (const char* name : {"div64.cl", "struct_argument.cl", "sin_pow.cl"}) {
    const Reply reply = fresh.build(hard(name));
    EXPECT_EQ(reply.kind, Reply::Kind::Built) << reply.log;
    EXPECT_EQ(used.build(hard(name)).binary, reply.binary) << name;
  }
}

TEST(Worker, ThatCrashesOrAbortsFailsOnlyThatBuild) {
  EXPECT_THAT(failure_of(kCrash), HasSubstr("crashed while translating"));
  EXPECT_THAT(failure_of("#pragma clang __debug llvm_fatal_error\n"), HasSubstr("gave up"));
  program_of(kSmallKernel);
}

TEST(Worker, KilledWhileIdleIsReplacedUnnoticed) {
  expect_host_lives([] {
    program_of(kSmallKernel);
    kill(our_workers().at(0), SIGKILL);
    program_of(kSmallKernel);
    require(our_workers().size() == 1, "a zombie");
  });
}

TEST(Worker, KilledDuringABuildGivesALog) {
  expect_host_lives([] {
    Worker worker(worker_path());
    Request request = request_for(test::read_file(test::source_path("examples/wpa_keys.cl")));
    request.list_ir = true;  // more than the socket holds, so that the worker waits for us
    const pid_t pid = our_workers().at(0);
    const Reply reply = worker.build(request, [&](std::string_view) { kill(pid, SIGKILL); });
    require(reply.kind == Reply::Kind::Failed, "no failure");
    require(reply.log == "error: the compiler was killed by signal 9\n", reply.log.c_str());
  });
}

Reply reply_of_script(const std::string& commands, const std::string& source = kSmallKernel) {
  const test::TemporaryDirectory folder;
  test::write_file(folder / "worker", "#!/bin/sh\n" + commands + "\n");
  fs::permissions(folder / "worker", fs::perms::owner_all);
  return Worker(folder / "worker").build(request_for(source));
}

std::string command_to_welcome(std::string_view sender) {
  return fmt::format(R"(printf '\002\020\014\140\{:03o}\000\000\000{}' >&0)", sender.size(),
                     sender);
}

TEST(Worker, ThatIsMissingOrForeignIsNamed) {
  const Reply missing = Worker("/no/such/compiler").build(request_for(kSmallKernel));
  EXPECT_EQ(missing.kind, Reply::Kind::Unanswered);
  EXPECT_THAT(missing.log, HasSubstr("cannot start the compiler /no/such/compiler: No such file"));
  EXPECT_THAT(reply_of_script(command_to_welcome("0123456789abcdef")).log,
              HasSubstr("from another version"));
  EXPECT_THAT(reply_of_script("echo not the protocol at all >&0").log,
              HasSubstr("does not answer"));
  EXPECT_THAT(reply_of_script("echo no libLLVM >&2; exit 127").log, HasSubstr("no libLLVM"));
}

TEST(Worker, ThatStopsReadingRaisesNoSigpipe) {
  expect_host_lives([] {
    signal(SIGPIPE, SIG_DFL);
    const Reply reply = reply_of_script(command_to_welcome(identity()), std::string(4 * kMiB, ' '));
    require(reply.kind == Reply::Kind::Failed, "no failure");
  });
}

TEST(Worker, InheritsNoDescriptors) {
  expect_host_lives([] {
    require(open(test::source_path("LICENSE").c_str(), O_RDONLY) >= 0, "no file");
    program_of(kSmallKernel);
    const std::string descriptors = fmt::format("/proc/{}/fd", our_workers().at(0));
    for (const fs::path& link : fs::directory_iterator(descriptors)) {
      require(link.filename().string().size() == 1 && link.filename() <= "2", link.c_str());
      require(fs::read_symlink(link).string().starts_with("socket:"), link.c_str());
    }
  });
}

TEST(Worker, IsInItsHostsSessionButBeyondTheReachOfItsTerminal) {
  program_of(kSmallKernel);
  const pid_t worker = our_workers().at(0);
  EXPECT_EQ(getsid(worker), getsid(0));
  EXPECT_EQ(getpgid(worker), worker);
}

TEST(Worker, EndsWithItsHostEvenInTheMiddleOfABuild) {
  std::array<int, 2> ends{};
  ASSERT_EQ(pipe(ends.data()), 0);
  const pid_t host = fork();
  if (host == 0) {
    program_of(kSmallKernel);
    std::ignore = write(ends[1], our_workers().data(), sizeof(pid_t));
    build(endless_source(), "", kChip);
    _exit(1);
  }
  close(ends[1]);
  pid_t worker = 0;
  ASSERT_EQ(read(ends[0], &worker, sizeof worker), sizeof worker);
  const Descriptor process(syscall(SYS_pidfd_open, worker, 0));
  pollfd ended{.fd = process.get(), .events = POLLIN};
  EXPECT_EQ(poll(&ended, 1, 100), 0);
  kill(host, SIGKILL);
  waitpid(host, nullptr, 0);
  EXPECT_EQ(poll(&ended, 1, 10'000), 1);
  close(ends[0]);
}

TEST(Host, MayIgnoreSigchld) {
  expect_host_lives([] {
    signal(SIGCHLD, SIG_IGN);
    build_twice_around_a_crash();
  });
}

TEST(Host, MayReapEveryChild) {
  expect_host_lives([] {
    signal(SIGCHLD, [](int) {
      const int interrupted_error = errno;
      while (waitpid(-1, nullptr, WNOHANG) > 0) continue;
      errno = interrupted_error;
    });
    build_twice_around_a_crash();
  });
}

TEST(Host, MayInterruptEveryCall) {
  expect_host_lives([] {
    struct sigaction action{};
    action.sa_handler = [](int) {};
    sigaction(SIGALRM, &action, nullptr);
    const itimerval often{{0, 500}, {0, 500}};
    setitimer(ITIMER_REAL, &often, nullptr);
    build_twice_around_a_crash();
  });
}

TEST(Host, MayCloseItsStandardStreamsAndStillWriteToThem) {
  expect_host_lives([] {
    for (const int stream : {0, 1, 2}) close(stream);
    program_of(kSmallKernel);
    for (const int stream : {0, 1, 2}) require(write(stream, "x", 1) < 0, "a stream was taken");
    build_twice_around_a_crash();
  });
}

TEST(Host, MayCloseOurDescriptorsAndUseTheirNumbers) {
  expect_host_lives([] {
    program_of(kSmallKernel);
    closefrom(3);
    std::vector<int> files;
    while (files.size() < 16) files.push_back(dup(STDERR_FILENO));
    program_of(kSmallKernel);
    for (const int file : files) require(close(file) == 0, "we closed the host's file");
  });
}

TEST(Host, MayChangeDirectory) {
  const test::TemporaryDirectory first;
  const test::TemporaryDirectory second;
  test::write_file(first / "here.h", "kernel void first() {}\n");
  test::write_file(second / "here.h", "kernel void second() {}\n");
  expect_host_lives([&] {
    fs::current_path(first.path());
    require(program_of("#include \"here.h\"").kernels.at(0).name == "first", "not the first");
    fs::current_path(second.path());
    require(program_of("#include <here.h>", "-I.").kernels.at(0).name == "second",
            "not the second");
    fs::remove_all(second.path());
    program_of(kSmallKernel);
  });
}

TEST(Host, MayForkWithoutDisturbingTheParentsWorker) {
  program_of(kSmallKernel);
  const std::vector<pid_t> before = our_workers();
  EXPECT_EXIT((build_twice_around_a_crash(), exit(0)), testing::ExitedWithCode(0), "");
  program_of(kSmallKernel);
  EXPECT_EQ(our_workers(), before);
}

TEST(Host, MayBuildFromManyThreads) {
  std::vector<std::jthread> threads;
  for (int i = 0; i < 12; ++i) {
    threads.emplace_back([i] {
      const std::string name = fmt::format("k{}", i);
      if (i == 5) failure_of(kCrash);
      EXPECT_EQ(program_of(kSmallKernel, "-Dk=" + name).kernels.at(0).name, name);
    });
  }
}

}  // namespace
}  // namespace r600cl::compiler
