// How a call fails: with an OpenCL error code, and a reason for the context's error callback.
#pragma once

#include <stdexcept>
#include <string>

#include <CL/cl.h>

#include "runtime/gpu/failure.h"

namespace r600cl::runtime {

// The reason is a clause in lower case, such as "the range lies outside the buffer".
class Error : public std::runtime_error {
 public:
  Error(cl_int code, const std::string& reason) : std::runtime_error(reason), code_(code) {}
  cl_int code() const { return code_; }

 private:
  cl_int code_;
};

[[noreturn]] void fail(cl_int code, const char* reason);

inline void require(bool condition, cl_int code, const char* reason) {
  if (!condition) [[unlikely]] {
    fail(code, reason);
  }
}

cl_int error_code(const Failure& failure) noexcept;

// These describe the exception that is being handled, whatever its type.
cl_int current_error_code() noexcept;
std::string current_error_reason();

}  // namespace r600cl::runtime
