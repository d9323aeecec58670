#include "runtime/core/error.h"

#include <new>

namespace r600cl::runtime {

void fail(cl_int code, const char* reason) { throw Error(code, reason); }

cl_int error_code(const Failure& failure) noexcept {
  switch (failure.kind) {
    case Failure::Kind::OutOfHostMemory: return CL_OUT_OF_HOST_MEMORY;
    case Failure::Kind::OutOfDeviceMemory: return CL_MEM_OBJECT_ALLOCATION_FAILURE;
    default: return CL_OUT_OF_RESOURCES;
  }
}

cl_int current_error_code() noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return error.code();
  } catch (const GpuError& error) {
    return error_code(error.failure());
  } catch (...) {
    // All that the standard library refuses us is the host's: memory, a length or a thread.
    return CL_OUT_OF_HOST_MEMORY;
  }
}

std::string current_error_reason() {
  try {
    throw;
  } catch (const GpuError& error) {
    return error.failure().sentence();
  } catch (const std::bad_alloc&) {
    return "the host is out of memory";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace r600cl::runtime
