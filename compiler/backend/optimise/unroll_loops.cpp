// Repeats the body of a short counted loop, so that several trips share one test and one fetch
// clause, and fill each other's slots.
//
// Before the loop, the counter's distance from its bound tells how many trips cannot be the last.
// The long body runs while all its copies but the last are among those. The loop as it was then
// makes the trips that remain, if the last copy's test has not ended it.
#include <unordered_map>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::literal;
using ir::Operand;

constexpr u32 kMaxSize = 320;  // in instructions, after unrolling
constexpr u32 kMaxFetches = 32;
constexpr u32 kMaxFactor = 16;
// Where the count is not known, a long body would too often not be used.
constexpr u32 kMaxBlindFactor = 4;
constexpr u32 kMaxStep = 1 << 16;

// The loop ends when a phi, plus `lead`, has reached a bound.
struct Counter {
  size_t phi = 0;
  u32 lead = 0;
  i32 step = 0;
  size_t side = 0;  // which operand of the condition it is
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
    if (block_ == nullptr || exit_ == nullptr || !find_counter()) return false;
    const Operand start = loop_.phis[counter_.phi].initial;
    const Operand covered = b_.add(distance(start), literal(stride()));
    const u32 factor = choose_factor(covered);
    if (factor < 2) return false;
    const Operand span = b_.bit_and(covered, literal(-(factor * stride())));
    const Operand end = counter_.step > 0 ? b_.add(start, span) : b_.subtract(start, span);

    ir::If first{.condition = ir::where_set(span)};
    ir::Loop fast = repeated(factor, end);
    if (loop_.max_trips != 0) fast.max_trips = std::max(loop_.max_trips / factor, 1U);
    for (size_t i = 0; i < fast.results.size(); ++i) {
      const Operand otherwise = i < loop_.phis.size() ? loop_.phis[i].initial : ir::kUndefined;
      first.phis.push_back({function_.new_value(), fast.results[i], otherwise});
    }
    first.then_region.emplace_back(std::move(fast));
    const Operand ended = b_.select(span, b_.test(condition_at(b_.add(end, literal(-counter_.step)))), kFalse);

    ir::If rest{.condition = ir::where_clear(ended)};
    const size_t carried = loop_.phis.size();
    for (size_t i = 0; i < carried; ++i) loop_.phis[i].initial = first.phis[i].result;
    for (size_t i = 0; i < loop_.results.size(); ++i) {
      const ir::Value result = std::exchange(loop_.results[i], function_.new_value());
      rest.phis.push_back({result, loop_.results[i], first.phis[carried + i].result});
    }
    const hw::AluOp compare = exit_->condition.compare;
    const bool meets_bound = stride() == 1 && compare != SetGtInt && compare != SetGtUint;
    if (meets_bound || !may_wrap()) loop_.max_trips = factor + 2;
    rest.then_region.emplace_back(std::move(loop_));
    b_.region().emplace_back(std::move(first));
    b_.region().emplace_back(std::move(rest));
    return true;
  }

 private:
  u32 stride() const { return std::abs(i64{counter_.step}); }
  bool may_wrap() const { return loop_.max_trips == 0 || u64{loop_.max_trips} * stride() > ~stride(); }
  Operand bound() const { return exit_->condition.operands[1 - counter_.side]; }

  bool find_counter() {
    const hw::AluOp compare = exit_->condition.compare;
    if (hw::info(compare).source != hw::AluType::Int || compare == SetNeInt) return false;
    const Varying varying(loop_);
    counter_.side = varying.contains(exit_->condition.operands[0]) ? 0 : 1;
    Operand tested = exit_->condition.operands[counter_.side];
    if (const Expression sum = values_.definition(tested); sum.by_literal(AddInt)) {
      tested = sum.a;
      counter_.lead = sum.b.bits;
    }
    const auto phi = std::ranges::find_if(loop_.phis, [&](const ir::Loop::Phi& p) { return tested == p.result; });
    if (phi == loop_.phis.end() || varying.contains(bound())) return false;
    const std::optional<Operand> step = values_.step_of(*phi);
    if (!step || !step->is_literal()) return false;
    counter_.phi = phi - loop_.phis.begin();
    counter_.step = static_cast<i32>(step->bits);
    return std::has_single_bit(stride()) && stride() <= kMaxStep &&
           (compare == SetEInt || (counter_.step > 0) == (counter_.side == 0));
  }

  ir::Condition condition_at(Operand counter) const {
    ir::Condition condition = exit_->condition;
    condition.operands[counter_.side] = b_.add(counter, literal(counter_.lead));
    return condition;
  }

  // Trip n is not the last if n * stride is less than this.
  Operand distance(Operand start) const {
    const ir::Condition first = condition_at(start);
    const Operand tested = first.operands[counter_.side];
    Operand apart = counter_.step > 0 ? b_.subtract(bound(), tested) : b_.subtract(tested, bound());
    if (first.compare != SetEInt) apart = b_.select(b_.test(first), kFalse, apart);
    return may_wrap() ? b_.alu(MinUint, apart, literal(~stride())) : apart;
  }

  u32 choose_factor(Operand covered) const {
    u32 fetches = 0;
    for (const ir::Instruction& instruction : block_->instructions) {
      if (instruction.is<ir::Barrier>() || instruction.is<ir::Atomic>()) return 1;
      const auto* load = instruction.as<ir::Load>();
      const bool fetches_it = load != nullptr && load->access.space != ir::Space::Local;
      if (instruction.is<ir::Texture>() || fetches_it) ++fetches;
    }
    u32 most = std::min<u32>(kMaxSize / block_->instructions.size(), kMaxFetches / std::max(fetches, 1U));
    if (loop_.max_trips != 0) most = std::min(most, loop_.max_trips);
    if (!covered.is_literal()) return std::bit_floor(std::min(most, kMaxBlindFactor));
    const u32 trips = covered.bits / stride();
    u32 factor = std::bit_floor(std::min({most, trips, kMaxFactor}));
    while (factor > kMaxBlindFactor && trips % factor > trips / factor) factor /= 2;
    return factor;
  }

  // Its results are the phis' next values, and then the break's.
  ir::Loop repeated(u32 factor, Operand end) const {
    ir::Loop fast;
    const ir::Builder body(function_, fast.body);
    std::unordered_map<u32, Operand> copies;
    const auto copy_of = [&](Operand operand) {
      const auto found = operand.is_value() ? copies.find(operand.bits) : copies.end();
      if (found == copies.end()) return operand;
      Operand copy = found->second;
      copy.abs = operand.abs;
      copy.neg = operand.neg;
      return copy;
    };
    std::vector<Operand> carried;
    for (const ir::Loop::Phi& phi : loop_.phis) {
      carried.emplace_back(fast.phis.emplace_back(ir::Loop::Phi{function_.new_value(), phi.initial, {}}).result);
    }
    for (u32 trip = 0; trip < factor; ++trip) {
      for (size_t i = 0; i < carried.size(); ++i) copies[loop_.phis[i].result.id] = carried[i];
      for (ir::Instruction instruction : block_->instructions) {
        for (Operand& operand : instruction.operands) operand = copy_of(operand);
        for (ir::Value& result : instruction.results) {
          const u32 original = std::exchange(result, function_.new_value()).id;
          copies[original] = result;
        }
        body.append(instruction);
      }
      for (size_t i = 0; i < carried.size(); ++i) carried[i] = copy_of(loop_.phis[i].next);
    }
    ir::Break exit{{SetEInt, {carried[counter_.phi], end}}, carried};
    for (size_t i = 0; i < carried.size(); ++i) fast.phis[i].next = carried[i];
    for (const Operand value : exit_->values) exit.values.push_back(copy_of(value));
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
  Counter counter_;
};

}  // namespace

void unroll_loops(ir::Function& function) {
  const Values values(function);
  rewrite_loops(function, [&](const ir::Builder& b, ir::Loop&& loop) {
    if (!Unroller(b, loop, values).run()) b.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
