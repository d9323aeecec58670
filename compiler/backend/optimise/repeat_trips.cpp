// Copies the body of a small loop of pure arithmetic whose end depends on its data.
//
// One that also counts toward a limit is taken to run long. It makes several trips between tests,
// which leave the slots empty; those past the real end have no effect, and their results are not
// selected. One that does not usually ends soon, as when it brings an index into range. Its first
// trip or two go before it, so that the loop is seldom entered.
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/analysis/trips.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

// In slots, with the selects. The trips that are made in vain must stay cheap.
constexpr size_t kMaxSize = 64;
constexpr size_t kMaxFactor = 4;
// A loop that is known to be shorter would waste too large a share.
constexpr u32 kMinTrips = 64;

size_t factor_for(const ir::Loop& loop) {
  if (loop.body.size() != 2 || loop.max_trips - 1 < kMinTrips) return 1;
  const auto* block = std::get_if<ir::Block>(&loop.body.front());
  if (block == nullptr || !std::holds_alternative<ir::Break>(loop.body.back())) return 1;
  size_t size = loop.results.size() + 1;
  for (const ir::Instruction& instruction : block->instructions) {
    const auto* alu = instruction.as<ir::Alu>();
    if (alu == nullptr || hw::info(alu->op).approximate()) return 1;
    size += hw::info(alu->op).slots(hw::Isa::Evergreen) == hw::SlotClass::Trans ? 4 : 1;
  }
  return std::bit_floor(std::min(kMaxSize / size, kMaxFactor));
}

void repeat(ir::Function& function, ir::Loop& loop, size_t factor) {
  const ir::Region old = std::exchange(loop.body, {});
  const auto& exit = std::get<ir::Break>(old.back());
  const ir::Builder body(function, loop.body);
  Repeater trips(loop.phis, std::get<ir::Block>(old.front()), body);
  std::vector<Operand> values(exit.values.size());
  Operand has_ended = ir::kFalse;
  for (size_t trip = 0; trip < factor; ++trip) {
    trips.add_trip();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = body.select(has_ended, values[i], trips.copy_of(exit.values[i]));
    const auto& [compare, operands] = exit.condition;
    has_ended = body.bit_or(
        has_ended, body.alu(compare, trips.copy_of(operands[0]), trips.copy_of(operands[1])));
  }
  loop.phis = trips.phis();
  loop.body.emplace_back(ir::Break{ir::where_set(has_ended), values});
  loop.max_trips = divide_up(loop.max_trips, factor);
  if (loop.counted) loop.counted->unrolled *= factor;
}

void peel(const ir::Builder& b, ir::Loop&& loop) {
  const auto& exit = std::get<ir::Break>(loop.body.back());
  Repeater first(loop.phis, std::get<ir::Block>(loop.body.front()), b);
  for (const ir::Loop::Phi& phi : first.phis()) b.define(phi.result, phi.initial);
  first.add_trip();
  const auto& [compare, operands] = exit.condition;
  ir::If rest{.condition = ir::where_clear(
                  b.alu(compare, first.copy_of(operands[0]), first.copy_of(operands[1])))};
  for (size_t i = 0; i < loop.results.size(); ++i) {
    const ir::Value result = std::exchange(loop.results[i], b.function().new_value());
    rest.phis.push_back({result, loop.results[i], first.copy_of(exit.values[i])});
  }
  for (size_t i = 0; i < loop.phis.size(); ++i) loop.phis[i].initial = first.phis()[i].next;
  rest.then_region.emplace_back(std::move(loop));
  b.region().emplace_back(std::move(rest));
}

}  // namespace

void repeat_trips(ir::Function& function) {
  const Values values(function);
  rewrite_loops(function, [&](const ir::Builder& b, ir::Loop&& loop) {
    const size_t factor = factor_for(loop);
    const bool counts = std::ranges::any_of(limits_of(loop, values), [&](const Limit& limit) {
      return values.step_of(*limit.phi).value_or(ir::kUndefined).is_literal();
    });
    const size_t copies = counts ? factor : factor / 2;
    if (copies > 1) repeat(function, loop, copies);
    if (factor > 1 && !counts) return peel(b, std::move(loop));
    b.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
