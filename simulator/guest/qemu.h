#pragma once

#include <string>
#include <vector>

#include <fmt/format.h>
#include <sys/types.h>

#include "simulator/guest/file.h"

namespace r600cl::sim::guest {

// QEMU's command line, to which each part of the machine adds its own.
class QemuOptions {
 public:
  template <class... Values>
  void add(std::string_view option, fmt::format_string<Values...> value, Values&&... values) {
    words.emplace_back(option);
    words.push_back(fmt::format(value, std::forward<Values>(values)...));
  }

  // Takes over QEMU's end of a channel, and gives its number.
  int pass(Channel& channel) { return passed.emplace_back(std::move(channel.qemus)).descriptor(); }

  std::vector<std::string> words;
  std::vector<std::string> linux_parameters;
  std::vector<File> passed;
};

// An emulated PC without a network or a display. It ends with this object or this process, however
// that ends, and when Linux panics or restarts.
class Qemu {
 public:
  // `image` is the folder that scripts/guest-image makes. Call from the main thread.
  Qemu(const std::string& image, QemuOptions options);
  Qemu(const Qemu&) = delete;
  Qemu& operator=(const Qemu&) = delete;
  ~Qemu();

  void stop() const;

  // What QEMU, Linux and the guest's init have printed.
  std::string console() const;

 private:
  File console_ = File::in_memory();
  pid_t process_;
};

}  // namespace r600cl::sim::guest
