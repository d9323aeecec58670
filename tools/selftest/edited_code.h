// Kernels with machine code that the compiler never emits, for questions that it steers clear of.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>

#include "hardware/isa/program.h"
#include "tools/selftest/kernels.h"

namespace r600cl::tool {

using Edit = std::function<void(hw::Program&)>;
using Change = std::function<void(hw::AluInstruction&)>;

Edit for_each_alu(Change change);

// Compiles the body as kernel_of() does, edits the code of each variant in the program's binary,
// and loads that. Throws if the edit finds nothing to change.
opencl::Kernel edited_kernel(const opencl::Session& cl, std::string_view body, const Edit& edit);

// One thing that a card might do, and the results by which it shows.
struct Behaviour {
  std::string_view description;
  WordAt result;
};

// The description of the first that gives these results. Throws if none does.
std::string identify(const Words& results, std::initializer_list<Behaviour> foreseen);

}  // namespace r600cl::tool
