#pragma once

#include "compiler/abi/program.h"
#include "hardware/family.h"
#include "tests/compiler/ir/launch.h"

namespace r600cl::test {

struct Slicing {
  u32 control_offset = 0;  // of the compiler::DispatchControl
  u32 quantum = 0;
};

struct Execution {
  Words slab;
  u64 longest_wavefront = 0;  // in modelled cycles, in any one dispatch
  u32 dispatches = 0;
  Words constants;  // with the control
};

// Runs machine code on the strict shader core, and resumes it until it has ended. Throws
// std::runtime_error if it breaks a rule or hangs.
Execution execute(const compiler::Variant& variant, const hw::Chip& chip, const Launch& launch,
                  Slicing slicing = {});

}  // namespace r600cl::test
