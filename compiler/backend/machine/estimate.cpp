#include "compiler/backend/machine/estimate.h"

#include <algorithm>
#include <cmath>

#include "compiler/abi/abi.h"
#include "hardware/isa/stack.h"
#include "hardware/roofline.h"
#include "hardware/timing.h"

namespace r600cl::backend::machine {
namespace {

constexpr double kAssumedTripCount = 16;
constexpr unsigned kMaxWeightedDepth = 8;
// Another launch may be bound by another limit, so none is ever free.
constexpr double kShareOfOtherLimits = 0.25;

}  // namespace

compiler::StaticCounts count(const hw::Program& program) {
  compiler::StaticCounts counts{.control_flow = static_cast<u32>(program.cf.size())};
  for (const hw::CfInstruction& instruction : program.cf) {
    if (const auto* fetches = std::get_if<hw::FetchClause>(&instruction)) {
      ++counts.fetch_clauses;
      counts.fetches += fetches->fetches.size();
    } else if (const auto* clause = std::get_if<hw::AluClause>(&instruction)) {
      counts.alu_groups += clause->groups.size();
      for (const hw::AluGroup& group : clause->groups) {
        counts.alu_slots += std::ranges::count_if(
            group.slots, [](const auto& alu) { return alu && alu->op != hw::AluOp::Nop; });
      }
    }
  }
  return counts;
}

double estimate_cycles(const hw::Program& program, const hw::Chip& chip, u32 gprs) {
  const std::vector<hw::Nesting> nesting = hw::nesting_of(program);
  double alu = 0;
  double fetch = 0;
  double latency = 0;
  for (size_t address = 0; address < program.cf.size(); ++address) {
    const double weight =
        std::pow(kAssumedTripCount, std::min(nesting[address].loops, kMaxWeightedDepth));
    const auto* clause = std::get_if<hw::AluClause>(&program.cf[address]);
    const auto* fetches = std::get_if<hw::FetchClause>(&program.cf[address]);
    const auto* control = std::get_if<hw::Control>(&program.cf[address]);
    const size_t groups = clause != nullptr ? clause->groups.size() : 0;
    const bool waits =
        fetches != nullptr || (control != nullptr && control->op == hw::CfOp::WaitAck);
    alu += weight * hw::kAluGroupCycles * static_cast<double>(groups);
    if (fetches != nullptr) fetch += weight * hw::kFetchCycles * double(fetches->fetches.size());
    latency += weight * static_cast<double>(hw::wavefront_cycles(groups, 1, waits ? 1 : 0));
  }
  // Occupancy: small work-groups and large ones are both common, and fill a SIMD differently.
  const u32 stack = hw::safe_stack_size(chip, program);
  const u32 small = hw::occupancy(chip, {chip.wave_lanes, gprs, stack});
  const u32 large = hw::occupancy(chip, {compiler::kMaxWorkGroupSize, gprs, stack});
  latency /= std::max((small + (large != 0 ? large : small)) / 2.0, 1.0);
  return std::max({alu, fetch, latency}) + alu + kShareOfOtherLimits * latency;
}

}  // namespace r600cl::backend::machine
