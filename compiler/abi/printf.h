// How a kernel hands the arguments of printf to the host, which does all the formatting.
//
// The kernel's last argument is a PrintfBuffer: a PrintfHeader, and then one record for each call.
// A record is a run of dwords: the offsets in Program::constants of the call's signature and of its
// format, and then each component of each argument. The buffer serves a whole launch, so neither
// splitting nor preemption bears on it.
#pragma once

#include "support/types.h"

namespace r600cl::compiler {

inline constexpr u32 kPrintfBufferBytes = kMiB;  // for records: CL_DEVICE_PRINTF_BUFFER_SIZE

struct PrintfHeader {
  u32 reserved = 0;                // bytes; more than the buffer has if a record did not fit
  u32 limit = kPrintfBufferBytes;  // where the first record that did not fit would have started
};

// A signature is one of these for each argument after the format, and then one with no components.
struct PrintfArgument {
  enum class Kind : u8 {
    Integer,  // pointers too
    Float,
    ConstantPointer,  // 64 bits: the pointer, and then its offset in Program::constants
  };

  Kind kind = Kind::Integer;
  u8 bits = 0;  // of a component, which takes two dwords if it has more than 32
  u8 components = 0;
};

}  // namespace r600cl::compiler
