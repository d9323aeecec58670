// Complete unrolling: a loop whose trip count is known, and small, becomes straight code. Its
// counter is then a literal in each copy, and so are the offsets and indices made from it.
//
//   for (i = 0; i < 3; ++i) B(i)   =>   B(0); B(1); B(2)
//
// The count is found by running the body's arithmetic through Algebra, iteration by iteration,
// until a break is sure to be taken. A break that only may be taken becomes an if around the rest.
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/algebra.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"

namespace r600cl::backend {
namespace {

using ir::Operand;

constexpr size_t kMaxTrips = 64;
constexpr size_t kMaxOpenBreaks = 4;

void start_iteration(const ir::Loop& loop, bool is_first, Copies& copies) {
  std::vector<Operand> values;
  for (const ir::Loop::Phi& phi : loop.phis)
    values.push_back(is_first ? phi.initial : copy_of(phi.next, copies));
  for (size_t i = 0; i < values.size(); ++i) copies[loop.phis[i].result.id] = values[i];
}

class Unroller {
 public:
  Unroller(ir::Function& function, size_t max_size)
      : function_(function),
        values_(function),
        algebra_(function, values_),
        max_size_(max_size),
        room_(2 * max_size) {}

  void visit(const ir::Builder& b, ir::Loop&& loop) {
    const size_t size = ir::size_of(loop.body) + 1;
    outcomes_ = outcomes_of_breaks(loop, std::min(std::min(max_size_, room_) / size, kMaxTrips));
    if (outcomes_.empty()) {
      b.region().emplace_back(std::move(loop));
      return;
    }
    room_ -= std::min(room_, size * (outcomes_.size() - 1) / breaks_of(loop).size());
    next_outcome_ = 0;
    Copies copies;
    start_iteration(loop, true, copies);
    const std::vector<Operand> results = unroll(b.region(), loop, 0, copies);
    for (size_t i = 0; i < results.size(); ++i) b.define(loop.results[i], results[i]);
  }

 private:
  // The truth of each break that the loop meets, of which the last is sure; or else none.
  std::vector<Operand> outcomes_of_breaks(const ir::Loop& loop, size_t max_trips) {
    ir::Region scratch;
    const Algebra::Scope scope(algebra_, scratch);
    Copies copies;
    std::vector<Operand> outcomes;
    size_t open = 0;
    for (size_t trip = 0; trip < max_trips; ++trip) {
      start_iteration(loop, trip == 0, copies);
      for (const ir::Node& node : loop.body) {
        const auto* exit = std::get_if<ir::Break>(&node);
        if (exit == nullptr) {
          evaluate(node, copies);
          continue;
        }
        const auto& [compare, in] = exit->condition;
        outcomes.push_back(algebra_.make(compare, copy_of(in[0], copies), copy_of(in[1], copies)));
        if (outcomes.back() == ir::kTrue) return outcomes;
        if (outcomes.back() != ir::kFalse && ++open > kMaxOpenBreaks) return {};
      }
    }
    return {};
  }

  void evaluate(const ir::Node& node, Copies& copies) {
    ir::for_each_own_result(node, [&](ir::Value result) {
      const Expression e = values_.definition(result);
      if (e.op != hw::AluOp::Nop) {
        copies[result.id] =
            algebra_.make(e.op, copy_of(e.a, copies), copy_of(e.b, copies), copy_of(e.c, copies));
      } else {
        const ir::Value unknown = function_.new_value();
        values_.copy(unknown, result);
        copies[result.id] = unknown;
      }
    });
  }

  // From the node at `position` of the body on. Gives the loop's results.
  std::vector<Operand> unroll(ir::Region& out, const ir::Loop& loop, size_t position,
                              Copies& copies) {
    for (;; ++position) {
      if (position == loop.body.size()) {
        position = 0;
        start_iteration(loop, false, copies);
      }
      ir::Region copy{loop.body[position]};
      ir::for_each_node(copy, [&](ir::Node& node) {
        ir::for_each_own_result(node, [&](ir::Value& result) {
          const u32 original = std::exchange(result, function_.new_value()).id;
          copies[original] = result;
        });
      });
      ir::for_each_operand(copy, [&](Operand& operand) { operand = copy_of(operand, copies); });
      const auto* exit = std::get_if<ir::Break>(&copy.front());
      if (exit == nullptr) {
        ir::append(out, std::move(copy));
        continue;
      }
      const Operand outcome = outcomes_[next_outcome_++];
      if (outcome == ir::kFalse) continue;
      if (outcome == ir::kTrue) return exit->values;

      ir::If rest{.condition = exit->condition};
      std::vector<Operand> results = unroll(rest.else_region, loop, position + 1, copies);
      for (size_t i = 0; i < results.size(); ++i) {
        rest.phis.push_back({function_.new_value(), exit->values[i], results[i]});
        results[i] = rest.phis.back().result;
      }
      out.emplace_back(std::move(rest));
      return results;
    }
  }

  ir::Function& function_;
  Values values_;
  Algebra algebra_;
  const size_t max_size_;
  size_t room_;  // by which the function may yet grow
  std::vector<Operand> outcomes_;
  size_t next_outcome_ = 0;
};

}  // namespace

void unroll_fully(ir::Function& function, size_t max_size) {
  Unroller unroller(function, max_size);
  rewrite_loops(function,
                [&](const ir::Builder& b, ir::Loop&& loop) { unroller.visit(b, std::move(loop)); });
}

}  // namespace r600cl::backend
