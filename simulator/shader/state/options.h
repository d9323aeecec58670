// How the shader core runs a program.
#pragma once

#include "hardware/isa/rules.h"
#include "support/settings.h"
#include "support/types.h"

namespace r600cl::sim {

// The widest of the host's vector instructions that may be used.
enum class HostVectors : u8 { Baseline, Avx2, Avx512 };

struct CoreOptions {
  // Enforce every rule, and assume the worst wherever silicon's behaviour is unknown. The same seed
  // gives the same run.
  bool strict = false;
  hw::RuleSet allowed;  // rules that are not enforced
  u32 seed = 1;
  Approximation approximation = Approximation::Seeded;
  SimulatedFaults faults;
  u32 threads = 0;  // 0: one for each core that this process may use
  HostVectors vectors = HostVectors::Avx512;
  bool jit = true;  // false leaves everything to the interpreter
};

}  // namespace r600cl::sim
