#pragma once

#include <stdexcept>
#include <string>

namespace r600cl::sim {

// Ends an ioctl with an errno. The message, if any, is what Linux would write to its log.
class IoctlError : public std::runtime_error {
 public:
  explicit IoctlError(int number, const std::string& message = "")
      : std::runtime_error(message), number_(number) {}

  int number() const { return number_; }

 private:
  int number_;
};

}  // namespace r600cl::sim
