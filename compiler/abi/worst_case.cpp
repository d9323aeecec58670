#include "compiler/abi/worst_case.h"

#include <algorithm>

#include "hardware/isa/program.h"
#include "hardware/timing.h"

namespace r600cl::compiler {
namespace {

void count(const hw::CfInstruction& instruction, hw::ExecutionCounts& counts) {
  ++counts.cf_instructions;
  if (const auto* clause = std::get_if<hw::AluClause>(&instruction)) {
    counts.alu_groups += clause->groups.size();
    for (const hw::AluGroup& group : clause->groups) {
      counts.lds_accesses +=
          std::ranges::count_if(group.slots, [](const auto& alu) { return alu && alu->is_lds(); });
    }
  } else if (const auto* fetches = std::get_if<hw::FetchClause>(&instruction)) {
    counts.fetches += fetches->fetches.size();
    ++counts.memory_waits;
  } else if (const auto* control = std::get_if<hw::Control>(&instruction)) {
    counts.memory_waits += control->op == hw::CfOp::WaitAck ? 1 : 0;
  } else {
    ++counts.stores;
  }
}

}  // namespace

TimeBound worst_case_costs(std::span<const u32> code, const hw::Chip& chip) {
  struct Level {
    u32 loop = TimeBound::kNone;
    hw::ExecutionCounts counts;
  };
  const auto program = std::get<hw::Program>(hw::decode_program(code, hw::isa_of(chip)));
  TimeBound bound;
  std::vector<Level> open(1);
  for (const hw::CfInstruction& instruction : program.cf) {
    count(instruction, open.back().counts);
    const auto* control = std::get_if<hw::Control>(&instruction);
    if (control != nullptr && control->op == hw::CfOp::LoopStartDx10) {
      bound.loops.push_back({.parent = open.back().loop});
      open.push_back({.loop = static_cast<u32>(bound.loops.size() - 1)});
    } else if (control != nullptr && control->op == hw::CfOp::LoopEnd && open.size() > 1) {
      bound.loops[open.back().loop].cycles = hw::worst_case_cycles(chip, open.back().counts);
      open.pop_back();
    }
  }
  bound.cycles = hw::worst_case_cycles(chip, open.front().counts);
  return bound;
}

}  // namespace r600cl::compiler
