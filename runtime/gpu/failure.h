// Why a GPU did not carry out a command.
#pragma once

#include <exception>
#include <string>

#include "support/types.h"

namespace r600cl::winsys {
class DrmError;
}

namespace r600cl::runtime {

struct Failure {
  enum class Kind : u8 {
    OutOfHostMemory,    // CL_OUT_OF_HOST_MEMORY
    OutOfDeviceMemory,  // CL_MEM_OBJECT_ALLOCATION_FAILURE
    // The rest are CL_OUT_OF_RESOURCES.
    OutOfResources,  // the launch asks for more than a SIMD has
    OutOfTime,       // a work-group has used up its time
    Reset,           // the GPU hung, and Linux reset it
    Fault,           // the GPU abandoned the work without a reset
    MemoryLost,      // an earlier failure damaged memory that this command needs
    Refused,         // Linux's driver turned a request down
  };

  Kind kind = Kind::Refused;
  const char* reason = "";  // a literal, so that a failure can be recorded without allocating
  int error_number = 0;     // Linux's errno, if it gave one
  // Of the failure that lost the memory, which may have struck a transfer that has no event.
  const char* earlier_reason = nullptr;

  // One sentence for the user.
  std::string sentence() const;
};

Failure failure_of(const winsys::DrmError& error);

class GpuError : public std::exception {
 public:
  explicit GpuError(const Failure& failure) : failure_(failure) {}
  const Failure& failure() const { return failure_; }
  const char* what() const noexcept override { return failure_.reason; }

 private:
  Failure failure_;
};

}  // namespace r600cl::runtime
