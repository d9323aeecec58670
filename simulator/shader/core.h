// The shader core of one simulated card: it runs machine code.
#pragma once

#include <memory>

#include "hardware/family.h"
#include "hardware/isa/rules.h"
#include "simulator/shader/dispatch.h"
#include "support/settings.h"

namespace r600cl::sim {

// The widest of the host's vector instructions that may be used.
enum class HostVectors : u8 { Baseline, Avx2, Avx512 };

struct CoreOptions {
  // Enforce every rule, and be as unkind as silicon may be. The same seed gives the same run.
  bool strict = false;
  hw::RuleSet allowed;  // rules that are not enforced
  u32 seed = 1;
  Approximation approximation = Approximation::Seeded;
  SimulatedFaults faults;
  u32 threads = 0;  // 0: one for each core that this process may use
  HostVectors vectors = HostVectors::Avx512;
  bool native_code = true;  // false leaves everything to the interpreter
};

class ShaderCore {
 public:
  // Cheap: threads start with the first dispatch that is long enough to gain from them.
  ShaderCore(const hw::Chip& chip, const CoreOptions& options);
  ~ShaderCore();

  // Runs a dispatch to its end, on the calling thread and others. One call at a time.
  Outcome run(const Dispatch& dispatch, Bindings& bindings);

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace r600cl::sim
