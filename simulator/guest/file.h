// The files and sockets that we share with QEMU. None has a name, so none can be left behind.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "support/types.h"

namespace r600cl::sim::guest {

// Passes on the result of a system call, or throws std::system_error if it is negative.
int checked(int result, std::string_view action);

// These wait even on a non-blocking descriptor, as our caller's pipes may be. At the end of the
// file, or if the other end has gone, they give nothing and false.
std::string read_some(int descriptor);
bool write_all(int descriptor, std::string_view bytes);

// Owns a descriptor.
class File {
 public:
  explicit File(int descriptor = -1) : descriptor_(descriptor) {}
  File(File&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)) {}
  File& operator=(File other) noexcept {
    std::swap(descriptor_, other.descriptor_);
    return *this;
  }
  ~File();

  // A file in memory that is written at its end. QEMU inherits it, and finds it at path().
  static File in_memory(std::string_view contents = {});

  int descriptor() const { return descriptor_; }
  std::string path() const;

 private:
  int descriptor_;
};

// A pair of connected sockets. QEMU inherits its end, and we then close our copy of that.
struct Channel {
  Channel();

  File ours;
  File qemus;
};

}  // namespace r600cl::sim::guest
