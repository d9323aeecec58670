// Runtime unrolling with a remainder loop: several iterations of a short counted loop share one
// exit test and one fetch clause, and fill each other's ALU slots.
//
//   do B(i) while (++i < n)   =>   while (i + 4 <= n) { B(i); ...; B(i + 3); i += 4 }
//                                  while (i < n) B(i++)
//
// Before the loop, the induction variable and its bound tell which iterations cannot be the last.
// The unrolled body runs while all its copies but the last are among those. The original loop then
// runs what remains, unless the last copy's test has ended it.
#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::literal;
using ir::Operand;

constexpr u32 kMaxSize = 320;  // in instructions, after unrolling
constexpr u32 kMaxFetches = 32;
constexpr u32 kMaxFactor = 16;
// Where the count is not known, an unrolled body would too often not be used.
constexpr u32 kMaxRuntimeFactor = 4;
constexpr u32 kMaxStepBits = 27;
constexpr u32 kMaxBoundBits = 30;

// The unrolled body runs until its counter compares so with `end`.
struct Plan {
  u32 factor = 0;
  hw::AluOp compare{};
  Operand end;
  Operand runs;         // whether it does at all
  Operand final_value;  // of the counter, if that is known beforehand
};

class Unroller {
 public:
  Unroller(const ir::Builder& before, ir::Loop& loop, const Values& values)
      : b_(before), function_(before.function()), loop_(loop), values_(values) {}

  // Returns false, and adds only dead code, if the loop stays as it is.
  bool run() {
    if (loop_.body.size() != 2) return false;
    block_ = std::get_if<ir::Block>(&loop_.body.front());
    exit_ = std::get_if<ir::Break>(&loop_.body.back());
    if (block_ == nullptr || exit_ == nullptr || !find_induction_variable()) return false;
    const Plan plan = has_plain_step() ? plan_by_count() : plan_by_comparison();
    if (plan.factor < 2) return false;

    const size_t carried = loop_.phis.size();
    ir::If first{.condition = ir::where_set(plan.runs)};
    ir::Loop fast = repeated(plan);
    for (size_t i = 0; i < fast.results.size(); ++i) {
      first.phis.push_back({function_.new_value(), fast.results[i],
                            i < carried ? loop_.phis[i].initial : ir::kUndefined});
    }
    first.then_region.emplace_back(std::move(fast));
    const std::vector<ir::If::Phi> given = first.phis;
    b_.region().emplace_back(std::move(first));

    const Operand counter =
        plan.final_value.is_undefined() ? given[index_].result : plan.final_value;
    const Operand ended =
        b_.select(plan.runs, b_.test(condition_at(b_.subtract(counter, step_))), kFalse);
    ir::If rest{.condition = ir::where_clear(ended)};
    for (size_t i = 0; i < carried; ++i) loop_.phis[i].initial = given[i].result;
    for (size_t i = 0; i < loop_.results.size(); ++i) {
      const ir::Value result = std::exchange(loop_.results[i], function_.new_value());
      rest.phis.push_back({result, loop_.results[i], given[carried + i].result});
    }
    const hw::AluOp compare = exit_condition_.test.op;
    const bool meets_bound =
        has_plain_step() && stride() == 1 && compare != SetGtInt && compare != SetGtUint;
    if (meets_bound || !may_wrap()) loop_.max_trips = plan.factor + 2;
    rest.then_region.emplace_back(std::move(loop_));
    b_.region().emplace_back(std::move(rest));
    return true;
  }

 private:
  bool rises() const { return static_cast<i32>(step_.bits) > 0; }
  u32 stride() const { return rises() ? step_.bits : -step_.bits; }
  bool has_plain_step() const {
    return step_.is_literal() && std::has_single_bit(stride()) && stride() >> kMaxStepBits == 0;
  }
  bool may_wrap() const {
    return loop_.max_trips == 0 ||
           (has_plain_step() && u64{loop_.max_trips} * stride() > ~stride());
  }
  Operand start() const { return loop_.phis[index_].initial; }

  bool find_induction_variable() {
    const std::vector<ExitCondition> exits = exit_conditions_of(loop_, values_);
    const ir::Condition& whole = exit_->condition;
    if (exits.empty() || exits[0].test != expression_of(whole)) return false;
    exit_condition_ = exits[0];
    index_ = exit_condition_.phi - loop_.phis.data();
    const std::optional<Operand> step = values_.step_of(*exit_condition_.phi);
    const Varying varying(loop_);
    if (!step || varying.contains(*step) || varying.contains(exit_condition_.bound()) ||
        whole.compare == SetNeInt)
      return false;
    step_ = *step;
    return true;
  }

  ir::Condition condition_at(Operand counter) const {
    ir::Condition condition = exit_->condition;
    condition.operands[exit_condition_.is_first ? 0 : 1] = b_.add(counter, exit_condition_.offset);
    return condition;
  }

  // For a step that divides by a shift.
  Plan plan_by_count() const {
    const ir::Condition first = condition_at(start());
    if (first.compare != SetEInt && rises() != exit_condition_.is_first) return {};
    // Iteration n is not the last if n * stride is less than this.
    const Operand tested = first.operands[exit_condition_.is_first ? 0 : 1];
    Operand apart = rises() ? b_.subtract(exit_condition_.bound(), tested)
                            : b_.subtract(tested, exit_condition_.bound());
    if (first.compare != SetEInt) apart = b_.select(b_.test(first), kFalse, apart);
    if (may_wrap()) apart = b_.alu(MinUint, apart, literal(~stride()));
    const Operand covered = b_.add(apart, literal(stride()));
    const u32 factor = choose_factor(covered.is_literal() ? covered.bits / stride() : 0);
    const Operand span = b_.bit_and(covered, literal(-(factor * stride())));
    const Operand end = rises() ? b_.add(start(), span) : b_.subtract(start(), span);
    return {factor, SetEInt, end, span, end};
  }

  // For any step upward, where all is small enough that signed arithmetic is exact.
  Plan plan_by_comparison() const {
    const auto fits = [&](Operand operand, u32 bits) { return values_.known(operand).fits(bits); };
    if (!exit_condition_.is_first || exit_condition_.test.op == SetEInt ||
        !fits(step_, kMaxStepBits) || !fits(exit_condition_.offset, kMaxStepBits) ||
        !fits(start(), kMaxBoundBits) || !fits(exit_condition_.bound(), kMaxBoundBits)) {
      return {};
    }
    const u32 factor = choose_factor(0);
    const hw::AluOp compare =
        exit_condition_.test.op == SetGtInt || exit_condition_.test.op == SetGtUint ? SetGtInt
                                                                                    : SetGeInt;
    const Operand ahead = b_.add(b_.multiply(step_, literal(factor - 2)), exit_condition_.offset);
    const Operand end = b_.subtract(exit_condition_.bound(), ahead);
    return {factor, compare, end, b_.bit_not(b_.alu(compare, start(), end)), {}};
  }

  // `trips` is 0 if it is not known.
  u32 choose_factor(u32 trips) const {
    u32 fetches = 0;
    for (const ir::Instruction& instruction : block_->instructions) {
      if (instruction.is<ir::Barrier>()) return 1;
      const auto* load = instruction.as<ir::Load>();
      if (instruction.is<ir::Texture>() ||
          (load != nullptr && load->access.space != ir::Space::Local))
        ++fetches;
    }
    u32 most =
        std::min<u32>(kMaxSize / block_->instructions.size(), kMaxFetches / std::max(fetches, 1U));
    if (loop_.max_trips != 0) most = std::min(most, loop_.max_trips);
    // A bound such as min(n, start + 4) suggests a few iterations for each work-item.
    const hw::AluOp bound = values_.definition(exit_condition_.bound()).op;
    if (trips == 0)
      return bound == MinInt || bound == MinUint
                 ? 1
                 : std::bit_floor(std::min(most, kMaxRuntimeFactor));
    u32 factor = std::bit_floor(std::min({most, trips, kMaxFactor}));
    while (factor > kMaxRuntimeFactor && trips % factor > trips / factor) factor /= 2;
    return factor;
  }

  // Its results are the phis' next values, and then the break's.
  ir::Loop repeated(const Plan& plan) const {
    ir::Loop fast{.unrolled = loop_.unrolled * plan.factor, .counted = loop_.counted};
    if (loop_.max_trips != 0) fast.max_trips = loop_.max_trips / plan.factor;
    if (plan.runs.is_literal() && has_plain_step())
      fast.max_trips = plan.runs.bits / stride() / plan.factor;
    BodyCloner cloner(loop_.phis, *block_, {function_, fast.body});
    for (u32 copy = 0; copy < plan.factor; ++copy) cloner.add_iteration();
    fast.phis = cloner.phis();
    ir::Break exit{.condition = {plan.compare, {fast.phis[index_].next, plan.end}}};
    for (const ir::Loop::Phi& phi : fast.phis) exit.values.push_back(phi.next);
    for (const Operand value : exit_->values) exit.values.push_back(cloner.copy_of(value));
    while (fast.results.size() < exit.values.size()) fast.results.push_back(function_.new_value());
    fast.body.emplace_back(std::move(exit));
    return fast;
  }

  const ir::Builder& b_;
  ir::Function& function_;
  ir::Loop& loop_;
  const Values& values_;
  const ir::Block* block_ = nullptr;
  const ir::Break* exit_ = nullptr;
  ExitCondition exit_condition_;
  size_t index_ = 0;  // of the counter among the phis
  Operand step_;
};

}  // namespace

void unroll_loops(ir::Function& function) {
  const Values values(function);
  rewrite_loops(function, [&](const ir::Builder& b, ir::Loop&& loop) {
    if (!Unroller(b, loop, values).run()) b.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
