// Constant folding, algebraic simplification and value numbering, in one walk over the dominator
// tree. Every expression is rebuilt through Algebra, and branches, breaks and phis whose outcome is
// known are dropped.
//
//   a = x * 4                       a = x << 2
//   b = x << 2                 =>   store(a)
//   if (a == b) store(a + 0)
//
// A value is replaced only by an equal one that is visible wherever it was. Inside an arm, and
// after a break, the condition's outcome is known.
#include <map>

#include "compiler/abi/abi.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/algebra.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/doubles.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::kTrue;
using ir::Operand;

class Simplifier {
 public:
  explicit Simplifier(ir::Function& function)
      : function_(function),
        values_(function),
        algebra_(function, values_),
        replacements_(function.value_count) {}

  void run() {
    ir::Region body = std::exchange(function_.body, {});
    const Algebra::Scope scope(algebra_, function_.body);
    region(body);
  }

 private:
  // Every value is renamed, so those that a node defines are the ones made since it began.
  ir::Value rename(ir::Value old) {
    const ir::Value value = function_.new_value();
    replacements_[old.id] = value;
    values_.copy(value, old);
    return value;
  }

  static bool precedes(Operand operand, u32 first) {
    return !operand.is_value() || operand.bits < first;
  }

  Operand resolve(Operand operand) const {
    return operand.is_value() ? ir::in_place_of(operand, replacements_[operand.bits]) : operand;
  }

  Operand truth_of(const ir::Condition& condition) {
    return algebra_.make(condition.compare, resolve(condition.operands[0]),
                         resolve(condition.operands[1]));
  }

  ir::Condition condition_for(Operand truth) const {
    const Expression e = values_.definition(truth);
    if (is_comparison(e.op)) return {e.op, {e.a, e.b}};
    return e.op == NotInt ? ir::where_clear(e.a) : ir::where_set(truth);
  }

  // Returns whether it has met a break that is always taken.
  bool region(ir::Region& nodes) {
    for (ir::Node& node : nodes) {
      if (auto* block = std::get_if<ir::Block>(&node)) {
        for (ir::Instruction& instruction : block->instructions) visit(instruction);
      } else if (auto* branch = std::get_if<ir::If>(&node)) {
        visit(*branch);
      } else if (auto* loop = std::get_if<ir::Loop>(&node)) {
        visit(*loop);
      } else if (visit(std::get<ir::Break>(node))) {
        return true;
      }
    }
    return false;
  }

  void visit(ir::Instruction instruction) {
    function_.origin = instruction.origin;
    for (Operand& operand : instruction.operands) operand = resolve(operand);
    const ir::Results old = instruction.results;
    if (const Expression e = expression_of(instruction); e.op != Nop) {
      replacements_[old[0].id] = algebra_.make(e.op, e.a, e.b, e.c);
      return;
    }
    if (const auto* alu = instruction.as<ir::WideAlu>();
        alu != nullptr && std::ranges::all_of(instruction.operands, &Operand::is_literal)) {
      hw::DoubleOperands in{};
      std::ranges::transform(instruction.operands, in.begin(),
                             [](Operand x) { return hw::modify_operand(x.bits, x.abs, x.neg); });
      const hw::DoubleResults folded = hw::evaluate_wide(alu->op, in);
      for (size_t i = 0; i < old.size(); ++i) replacements_[old[i].id] = ir::literal(folded[i]);
      return;
    }
    const auto* load = instruction.as<ir::Load>();
    if (load != nullptr && load->access.space == ir::Space::Arguments &&
        instruction.operands[0].is_literal() && load->access.element_bytes == 4 &&
        old.size() == 1) {
      const u32 offset = instruction.operands[0].bits + load->access.offset;
      replacements_[old[0].id] =
          offset < compiler::kMaxParameterBytes ? ir::constant(offset / 4) : kFalse;
      return;
    }
    if (const auto* store = instruction.as<ir::Store>()) {
      const u32 mask = low_bits(8 * store->access.element_bytes);
      for (size_t i = 1; i < instruction.operands.size(); ++i) {
        // A number that fits needs no mask later.
        Operand& data = instruction.operands[i];
        if ((~values_.known(data).zeros() & ~mask) != 0) data = algebra_.within_mask(data, mask);
      }
    }
    for (ir::Value& result : instruction.results) result = function_.new_value();
    const ir::Results results = algebra_.append(instruction);
    for (size_t i = 0; i < old.size(); ++i) replacements_[old[i].id] = results[i];
  }

  void visit(ir::If& old) {
    function_.origin = old.origin;
    Operand truth = truth_of(old.condition);
    if (truth.is_literal()) {
      region(truth == kFalse ? old.else_region : old.then_region);
      for (const ir::If::Phi& phi : old.phis) {
        replacements_[phi.result.id] = resolve(truth == kFalse ? phi.else_value : phi.then_value);
      }
      return;
    }
    const Operand opposite = algebra_.make(NotInt, truth);
    const u32 first = function_.value_count;
    ir::If branch{.origin = old.origin};
    for (const bool holds : {true, false}) {
      const Algebra::Scope scope(algebra_, holds ? branch.then_region : branch.else_region);
      algebra_.decide(truth, holds);
      algebra_.decide(opposite, !holds);
      region(holds ? old.then_region : old.else_region);
    }
    const bool swaps = branch.then_region.empty();
    if (swaps) {
      std::swap(branch.then_region, branch.else_region);
      truth = opposite;
    }
    branch.condition = condition_for(truth);

    using Arms = std::pair<Operand, Operand>;
    std::vector<Arms> all;
    std::map<Operand, Operand> other_for;  // a defined second arm that goes with each first
    for (const ir::If::Phi& phi : old.phis) {
      Arms& arms = all.emplace_back(resolve(phi.then_value), resolve(phi.else_value));
      if (swaps) std::swap(arms.first, arms.second);
      if (!arms.second.is_undefined()) other_for.insert(arms);
    }
    std::map<Arms, Operand> joined;
    for (size_t i = 0; i < all.size(); ++i) {
      Arms& arms = all[i];
      if (arms.second.is_undefined() && !precedes(arms.first, first))
        arms.second = other_for[arms.first];
      const auto [entry, is_new] = joined.try_emplace(arms);
      if (is_new) entry->second = join(branch, truth, arms.first, arms.second, first);
      replacements_[old.phis[i].result.id] = entry->second;
    }
    if (!branch.then_region.empty()) algebra_.region().emplace_back(std::move(branch));
  }

  Operand join(ir::If& branch, Operand truth, Operand then_value, Operand else_value, u32 first) {
    if (precedes(then_value, first) && precedes(else_value, first)) {
      return algebra_.make(CndEInt, truth, else_value, then_value);
    }
    values_.note(
        branch.phis.emplace_back(ir::If::Phi{function_.new_value(), then_value, else_value}));
    return branch.phis.back().result;
  }

  bool visit(ir::Break& old) {
    function_.origin = old.origin;
    const Operand truth = truth_of(old.condition);
    if (truth == kFalse) return false;
    ir::Break exit{truth == kTrue ? ir::kAlways : condition_for(truth), std::move(old.values),
                   old.origin};
    for (Operand& value : exit.values) value = resolve(value);
    const Operand opposite = algebra_.make(NotInt, truth);
    algebra_.region().emplace_back(std::move(exit));
    algebra_.decide(truth, false);
    algebra_.decide(opposite, true);
    return truth == kTrue;
  }

  void visit(ir::Loop& old) {
    const u32 first = function_.value_count;
    ir::Loop loop{.max_trips = old.max_trips, .unrolled = old.unrolled, .counted = old.counted};
    std::map<std::pair<Operand, Operand>, ir::Value> carried;
    for (const ir::Loop::Phi& phi : old.phis) {
      const Operand initial = resolve(phi.initial);
      const auto twin = carried.find({initial, phi.next});
      if (phi.next == phi.result || phi.next == phi.initial || phi.next.is_undefined()) {
        replacements_[phi.result.id] = initial;
      } else if (twin != carried.end()) {
        replacements_[phi.result.id] = twin->second;
      } else {
        loop.phis.push_back({rename(phi.result), initial, phi.next});
        carried[{initial, phi.next}] = loop.phis.back().result;
      }
    }
    if (const auto exits = breaks_of(old); old.max_trips == 1 && !exits.empty()) {
      exits.back()->condition = ir::kAlways;
    }
    bool runs_once = false;
    {
      const Algebra::Scope scope(algebra_, loop.body);
      runs_once = region(old.body);
    }
    for (ir::Loop::Phi& phi : loop.phis) phi.next = runs_once ? ir::kUndefined : resolve(phi.next);
    const std::vector<ir::Break*> exits = breaks_of(loop);
    if (runs_once && exits.size() == 1) return dissolve(loop, old.results);

    std::vector<std::vector<Operand>> given;
    for (ir::Break* exit : exits) given.push_back(std::exchange(exit->values, {}));
    std::map<std::vector<Operand>, Operand> results;
    for (size_t i = 0; i < old.results.size(); ++i) {
      std::vector<Operand> column;
      for (const std::vector<Operand>& values : given) column.push_back(values[i]);
      const auto [entry, is_new] = results.try_emplace(column);
      if (is_new) entry->second = result_for(loop, exits, column, old.results[i], first);
      replacements_[old.results[i].id] = entry->second;
    }
    algebra_.region().emplace_back(std::move(loop));
  }

  Operand result_for(ir::Loop& loop, const std::vector<ir::Break*>& exits,
                     const std::vector<Operand>& column, ir::Value old, u32 first) {
    Operand common;
    for (const Operand value : column) common = value.is_undefined() ? common : value;
    if (precedes(common, first) && std::ranges::all_of(column, [&](Operand value) {
          return value == common || value.is_undefined();
        })) {
      return common;
    }
    for (size_t i = 0; i < exits.size(); ++i) exits[i]->values.push_back(column[i]);
    return loop.results.emplace_back(rename(old));
  }

  // A loop whose only break is its last node, and always taken, is straight code.
  void dissolve(ir::Loop& loop, const std::vector<ir::Value>& results) {
    const ir::Builder builder(function_, algebra_.region());
    for (const ir::Loop::Phi& phi : loop.phis) builder.define(phi.result, phi.initial);
    const ir::Break exit = std::get<ir::Break>(std::move(loop.body.back()));
    loop.body.pop_back();
    ir::append(algebra_.region(), std::move(loop.body));
    for (size_t i = 0; i < results.size(); ++i) replacements_[results[i].id] = exit.values[i];
  }

  ir::Function& function_;
  Values values_;
  Algebra algebra_;
  std::vector<Operand> replacements_;  // by old value
};

}  // namespace

void simplify(ir::Function& function) { Simplifier(function).run(); }

}  // namespace r600cl::backend
