// Speculative unrolling and peeling, for a small loop of pure arithmetic whose exit depends on its
// data. A test and a branch in each iteration would leave most ALU slots empty.
//
//   do x = f(x) while (!done(x))   =>   do { a = f(x); b = f(a); x = done(a) ? a : b }
//                                       while (!done(a) && !done(b))
//
// Iterations past the real end have no effect, and their results are not selected.
//
// A loop that also counts toward a bound is guessed to run long, and is unrolled. One that does not
// usually ends soon, as when it brings an index into range. Its first iteration or two are peeled,
// so that the loop is seldom entered.
#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"
#include "compiler/backend/optimise/speculation.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

// In slots, with the selects. The iterations that are made in vain must stay cheap.
constexpr size_t kMaxSize = 64;
constexpr size_t kMaxFactor = 4;
// A loop that is known to be shorter would waste too large a share.
constexpr u32 kMinTrips = 64;

size_t factor_for(const ir::Loop& loop) {
  const bool is_short = loop.max_trips != 0 && loop.max_trips <= kMinTrips;
  if (loop.body.size() != 2 || is_short) return 1;
  const auto* block = std::get_if<ir::Block>(&loop.body.front());
  if (block == nullptr || !std::holds_alternative<ir::Break>(loop.body.back())) return 1;
  size_t size = loop.results.size() + 1;
  for (const ir::Instruction& instruction : block->instructions) {
    if (const auto* wide = instruction.as<ir::WideAlu>()) {
      size += slots_of(*wide);
      continue;
    }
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
  BodyCloner cloner(loop.phis, std::get<ir::Block>(old.front()), body);
  std::vector<Operand> values(exit.values.size());
  Operand has_ended = ir::kFalse;
  for (size_t copy = 0; copy < factor; ++copy) {
    cloner.add_iteration();
    for (size_t i = 0; i < values.size(); ++i)
      values[i] = body.select(has_ended, values[i], cloner.copy_of(exit.values[i]));
    const auto& [compare, operands] = exit.condition;
    has_ended = body.bit_or(
        has_ended, body.alu(compare, cloner.copy_of(operands[0]), cloner.copy_of(operands[1])));
  }
  loop.phis = cloner.phis();
  loop.body.emplace_back(ir::Break{ir::where_set(has_ended), values});
  loop.max_trips = divide_up(loop.max_trips, factor);
  loop.unrolled *= factor;
}

void peel(const ir::Builder& b, ir::Loop&& loop) {
  const auto& exit = std::get<ir::Break>(loop.body.back());
  BodyCloner first(loop.phis, std::get<ir::Block>(loop.body.front()), b);
  for (const ir::Loop::Phi& phi : first.phis()) b.define(phi.result, phi.initial);
  first.add_iteration();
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

void unroll_speculatively(ir::Function& function) {
  const Values values(function);
  rewrite_loops(function, [&](const ir::Builder& b, ir::Loop&& loop) {
    const size_t factor = factor_for(loop);
    const bool counts =
        std::ranges::any_of(exit_conditions_of(loop, values), [&](const ExitCondition& exit) {
          return values.step_of(*exit.phi).value_or(ir::kUndefined).is_literal();
        });
    const size_t copies = counts ? factor : factor / 2;
    if (copies > 1) repeat(function, loop, copies);
    if (factor > 1 && !counts) return peel(b, std::move(loop));
    b.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
