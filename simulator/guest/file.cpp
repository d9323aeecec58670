#include "simulator/guest/file.h"

#include <array>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace r600cl::sim::guest {
namespace {

void wait_for(int descriptor, short event) {
  pollfd ready{.fd = descriptor, .events = event};
  ::poll(&ready, 1, -1);
}

}  // namespace

int checked(int result, std::string_view action) {
  if (result >= 0) return result;
  const std::error_code error(errno, std::generic_category());
  throw std::system_error(error, fmt::format("cannot {}", action));
}

std::string read_some(int descriptor) {
  std::string bytes(64 * kKiB, 0);
  ssize_t count = 0;
  while ((count = ::read(descriptor, bytes.data(), bytes.size())) < 0 && errno == EAGAIN) {
    wait_for(descriptor, POLLIN);
  }
  bytes.resize(std::max<ssize_t>(count, 0));
  return bytes;
}

bool write_all(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = ::write(descriptor, bytes.data(), bytes.size());
    if (count >= 0) {
      bytes.remove_prefix(count);
    } else if (errno == EAGAIN) {
      wait_for(descriptor, POLLOUT);
    } else {
      return false;
    }
  }
  return true;
}

File::~File() {
  if (descriptor_ >= 0) ::close(descriptor_);
}

File File::in_memory(std::string_view contents) {
  File file(checked(::memfd_create("r600cl-guest", 0), "make a file in memory"));
  ::fcntl(file.descriptor(), F_SETFL, O_APPEND);
  checked(write_all(file.descriptor(), contents) ? 0 : -1, "write a file in memory");
  return file;
}

std::string File::path() const { return fmt::format("/proc/self/fd/{}", descriptor_); }

Channel::Channel() {
  std::array<int, 2> ends{};
  checked(::socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()), "make a socket");
  ours = File(ends[0]);
  qemus = File(ends[1]);
  ::fcntl(ours.descriptor(), F_SETFD, FD_CLOEXEC);
}

}  // namespace r600cl::sim::guest
