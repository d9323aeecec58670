// The lower half of the back end: from IR in hardware terms to machine code.
// docs/internals/scheduling.md describes its passes.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "compiler/abi/program.h"
#include "compiler/backend/controls.h"
#include "compiler/backend/ir/function.h"
#include "compiler/backend/machine/validate/validate.h"
#include "hardware/family.h"

namespace r600cl::backend::machine {

// Any function fits this many registers beside its indexed ones, by spilling.
inline constexpr u32 kMinGprs = 16;

struct Target {
  hw::Family family{};
  u32 max_gprs = hw::kMaxGprs;  // at least kMinGprs
  Controls controls;
  std::string heading;  // of listings: the kernel and its variant
};

struct Attempt;

struct Pass {
  std::string_view name;
  void (*run)(Attempt&);
  Stage leaves;           // what is validated after it
  bool optional = false;  // the code is right without it
};

// generate() runs nothing else before it emits the code.
std::span<const Pass> all_passes();

// `function` must be valid at ir::Level::Hardware. Any nesting is encoded; whether its stack fits
// the chip is for the caller to judge. Fills in all of the variant but max_work_group_size,
// assumes_disjoint_buffers and uses_uncached_view. Spills follow the function's own private memory.
// Throws InternalError, naming the pass, rather than return code that breaks a hardware rule.
compiler::Variant generate(const ir::Function& function, const Target& target);

}  // namespace r600cl::backend::machine
