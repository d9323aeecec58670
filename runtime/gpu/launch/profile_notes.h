#pragma once

#include "runtime/gpu/launch/launch.h"

namespace r600cl::runtime {

// Under `r600cl profile`, notes a launch whose code has been chosen (support/profile_notes.h), and
// gives each of its parts a label. `whole` has the sizes that the application sees.
void note_for_profile(Launch& launch, const compiler::Program& program,
                      const compiler::LaunchHeader& whole);

}  // namespace r600cl::runtime
