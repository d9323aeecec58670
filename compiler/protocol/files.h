// Descriptors and whole files, as both the driver and the worker use them.
#pragma once

#include <optional>
#include <string>
#include <utility>

#include "support/types.h"

namespace r600cl::compiler {

inline constexpr u64 kMaxIncludedFileBytes = 256 * kMiB;

// Owns a file descriptor, or holds a negative number.
class Descriptor {
 public:
  explicit Descriptor(int number = -1) : number_(number) {}
  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor();

  explicit operator bool() const { return number_ >= 0; }
  int get() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

// Fails for anything but a regular file, as a pipe or a device may block or never end.
Descriptor open_regular_file(const std::string& path);

// Nothing if it cannot be read, or is longer than the limit.
std::optional<std::string> read_whole(const Descriptor& file, u64 limit);

// What an #include of this path would read.
std::optional<std::string> read_included_file(const std::string& path);

}  // namespace r600cl::compiler
