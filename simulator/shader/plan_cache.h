// Decodes, checks and plans each program once, however often it is dispatched.
#pragma once

#include <list>
#include <variant>
#include <vector>

#include "hardware/family.h"
#include "hardware/isa/rules.h"
#include "simulator/shader/plan/plan.h"
#include "simulator/shader/state/dispatch.h"
#include "simulator/shader/state/fault.h"
#include "simulator/shader/state/options.h"

namespace r600cl::sim {

class PlanCache {
 public:
  PlanCache(const hw::Chip& chip, const CoreOptions& options);

  // The plan lasts until the next call.
  std::variant<const Plan*, hw::Violation> find(const Dispatch& dispatch);

 private:
  struct Entry {
    std::vector<u32> code;
    u32 gprs;
    u32 stack_entries;
    Plan plan;
    std::shared_ptr<void> routines;
  };

  const hw::Chip& chip_;
  CoreOptions options_;
  hw::RuleSet ignored_;
  std::list<Entry> entries_;  // the most recently used first
  size_t words_ = 0;
};

// The fault, with its instruction as text.
hw::Violation violation_of(const Fault& fault, const hw::Program& program);

}  // namespace r600cl::sim
