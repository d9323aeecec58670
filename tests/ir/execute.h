#pragma once

#include "compiler/binary/program.h"
#include "hardware/family.h"
#include "tests/ir/launch.h"

namespace r600cl::test {

// Runs machine code on the strict shader core, and returns the slab that it leaves. Throws
// std::runtime_error if it breaks a rule or hangs.
Words execute(const compiler::Variant& variant, const hw::Chip& chip, const Launch& launch);

}  // namespace r600cl::test
