#include "simulator/guest/qemu.h"

#include <csignal>
#include <cstdio>
#include <fstream>
#include <iterator>

#include <fmt/ranges.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace r600cl::sim::guest {
namespace {

constexpr const char* kProgram = "qemu-system-x86_64";

constexpr auto kLinuxParameters = std::to_array<std::string_view>({
    "console=ttyS0 loglevel=1 log_buf_len=4M panic=-1 oops=panic",
    // A busy host must not look like broken hardware.
    "no_timer_check tsc=reliable nowatchdog rcupdate.rcu_cpu_stall_suppress=1",
    // These only take time.
    "cryptomgr.notests init_on_alloc=0 mitigations=off suspend.pm_test_delay=0",
});

[[noreturn]] void become_qemu(std::vector<std::string>& words, const File& console, pid_t parent) {
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (::getppid() != parent) ::_exit(EXIT_FAILURE);  // it has died already
  ::dup2(console.descriptor(), STDOUT_FILENO);
  ::dup2(console.descriptor(), STDERR_FILENO);
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  ::execvp(kProgram, pointers.data());
  std::perror(kProgram);
  ::_exit(EXIT_FAILURE);
}

}  // namespace

Qemu::Qemu(const std::string& image, QemuOptions options) {
  options.words.insert(options.words.begin(),
                       {kProgram, "-nodefaults", "-no-user-config", "-no-reboot"});
  options.add("-machine", "q35,accel=tcg,sata=off,smbus=off,i8042=off,vmport=off");
  options.add("-cpu", "qemu64,+rdrand");
  options.add("-nic", "none");
  options.add("-display", "none");
  options.add("-chardev", "file,id=console,path={},append=on", console_.path());
  options.add("-serial", "chardev:console");
  options.add("-kernel", "{}/vmlinux", image);
  options.add("-initrd", "{}/initramfs", image);
  options.add("-append", "{} {}", fmt::join(kLinuxParameters, " "),
              fmt::join(options.linux_parameters, " "));

  const pid_t parent = ::getpid();
  process_ = checked(::fork(), "start QEMU");
  if (process_ == 0) become_qemu(options.words, console_, parent);
}

Qemu::~Qemu() {
  stop();
  ::waitpid(process_, nullptr, 0);
}

void Qemu::stop() const { ::kill(process_, SIGKILL); }

std::string Qemu::console() const {
  std::ifstream file(console_.path());
  std::string text(std::istreambuf_iterator<char>(file), {});
  std::erase(text, '\r');
  return text;
}

}  // namespace r600cl::sim::guest
