// How the back end refuses a kernel. Both messages end up in the build log.
#pragma once

#include <stdexcept>

namespace r600cl::backend {

// The program asks for something that this device or a stated limit does not allow.
class Unsupported : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// One of the back end's own checks failed.
class InternalError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

}  // namespace r600cl::backend
