// If-conversion: runs short arms unconditionally and selects among their results. A branch ends a
// clause, and a wavefront whose lanes diverge runs both arms anyway. Nested ifs, and breaks that
// follow one another, are merged likewise.
//
//   if (c) x = a + 1; else x = b   =>   t = a + 1; x = c ? t : b
//
// speculation.h says why it is right. A store may run in all lanes too, if it then repeats what the
// work-item has just stored there, with nothing between that another could synchronise with:
//
//   *p = a; if (c) *p = b   =>   *p = a; *p = c ? b : a
#include <algorithm>
#include <ranges>

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/speculation.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

// Costs are in ALU slots. A branch on what all lanes agree on really skips an arm.
constexpr u32 kMaxCost = 28;
constexpr u32 kMaxUniformCost = 10;
constexpr u32 kMaxCostAroundIf = 12;
constexpr u32 kLoadCost = 4;
constexpr u32 kSlowOpCost = 3;
constexpr u32 kMaxStoreDistance = 64;  // in instructions
constexpr u32 kForbidden = 1 << 20;

u64 cost_of(const ir::Instruction& instruction, bool allows_loads) {
  if (!can_speculate(instruction)) return kForbidden;
  if (const auto* wide = instruction.as<ir::WideAlu>()) return slots_of(*wide);
  const auto* alu = instruction.as<ir::Alu>();
  if (alu == nullptr) return allows_loads ? kLoadCost : kForbidden;
  return hw::info(alu->op).slots(hw::Isa::Evergreen) == hw::SlotClass::Trans ? kSlowOpCost : 1;
}

u64 cost_of(const ir::Node& node, bool allows_loads = true) {
  const auto* block = std::get_if<ir::Block>(&node);
  if (block == nullptr) return kForbidden;
  u64 cost = 0;
  for (const ir::Instruction& instruction : block->instructions)
    cost += cost_of(instruction, allows_loads);
  return cost;
}

u64 cost_of(const ir::Region& region) {
  u64 cost = 0;
  for (const ir::Node& node : region) cost += cost_of(node);
  return cost;
}

// What the end of the region has just stored in the place that `store` writes.
std::optional<Operand> stored_before(const ir::Region& region, const ir::Instruction& store) {
  const auto* block = region.empty() ? nullptr : std::get_if<ir::Block>(&region.back());
  if (block == nullptr || !store.is<ir::Store>() || store.operands.size() != 2 ||
      ir::access_of(store)->is_volatile) {
    return std::nullopt;
  }
  for (const ir::Instruction& earlier :
       block->instructions | std::views::reverse | std::views::take(kMaxStoreDistance)) {
    if (!ir::effects_of(earlier).writes()) continue;
    if (!earlier.is<ir::Store>() || ir::access_of(earlier)->is_volatile) break;
    if (earlier.operation == store.operation && earlier.operands.size() == 2 &&
        earlier.operands[0] == store.operands[0]) {
      return earlier.operands[1];
    }
    if (may_overlap(Footprint(earlier), Footprint(store))) break;
  }
  return std::nullopt;
}

class Converter {
 public:
  explicit Converter(ir::Function& function) : function_(function), values_(function) {}

  void convert(ir::Region& region) {
    ir::Region converted;
    const ir::Builder b(function_, converted);
    for (ir::Node& node : region) {
      ir::for_each_child(node, [&](ir::Region& child) { convert(child); });
      auto* branch = std::get_if<ir::If>(&node);
      auto* exit = std::get_if<ir::Break>(&node);
      if (branch != nullptr &&
          (select_results(b, *branch) || select_store(b, *branch) || join_nested(b, *branch))) {
        continue;
      }
      if (exit != nullptr) join_breaks(b, *exit);
      ir::append(converted, std::move(node));
    }
    delay_last_break(converted);
    region = std::move(converted);
  }

 private:
  static void speculate(const ir::Builder& b, const ir::Node& node, Operand truth, bool holds) {
    for (const ir::Instruction& instruction : std::get<ir::Block>(node).instructions) {
      backend::speculate(b, instruction, truth, holds);
    }
  }

  u32 allowance(const ir::Condition& condition) const {
    const bool is_uniform =
        values_.is_uniform(condition.operands[0]) && values_.is_uniform(condition.operands[1]);
    return is_uniform ? kMaxUniformCost : kMaxCost;
  }

  bool select_results(const ir::Builder& b, const ir::If& branch) const {
    if (cost_of(branch.then_region) + cost_of(branch.else_region) > allowance(branch.condition)) {
      return false;
    }
    const Operand truth = b.test(branch.condition);
    for (const ir::Node& node : branch.then_region) speculate(b, node, truth, true);
    for (const ir::Node& node : branch.else_region) speculate(b, node, truth, false);
    for (const ir::If::Phi& phi : branch.phis) {
      b.define(phi.result, b.select(truth, phi.then_value, phi.else_value));
    }
    return true;
  }

  // if (c) { little; store }
  bool select_store(const ir::Builder& b, const ir::If& branch) const {
    const auto* arm = branch.then_region.size() == 1
                          ? std::get_if<ir::Block>(&branch.then_region.front())
                          : nullptr;
    if (arm == nullptr || arm->instructions.empty()) return false;
    ir::Instruction store = arm->instructions.back();
    const std::optional<Operand> old = stored_before(b.region(), store);
    if (!old) return false;
    ir::If rest = branch;
    std::get<ir::Block>(rest.then_region.front()).instructions.pop_back();
    if (!select_results(b, rest)) return false;
    store.operands[1] = b.select(b.test(branch.condition), store.operands[1], *old);
    b.append(store);
    return true;
  }

  // if (a) { little; if (b) { much } little }
  static bool join_nested(const ir::Builder& b, ir::If& outer) {
    ir::If* inner = nullptr;
    u64 cost = cost_of(outer.else_region) + outer.phis.size();
    for (ir::Node& node : outer.then_region) {
      if (inner == nullptr && std::holds_alternative<ir::If>(node)) {
        inner = &std::get<ir::If>(node);
      } else {
        cost += cost_of(node);
      }
    }
    if (inner == nullptr || !inner->else_region.empty() || cost > kMaxCostAroundIf) return false;

    const Operand truth = b.test(outer.condition);
    const std::vector<ir::If::Phi> inner_phis = inner->phis;
    for (const ir::Node& node : outer.else_region) speculate(b, node, truth, false);
    for (ir::Node& node : outer.then_region) {
      if (std::holds_alternative<ir::Block>(node)) {
        speculate(b, node, truth, true);
      } else {
        inner->condition = ir::where_set(b.bit_and(truth, b.test(inner->condition)));
        b.region().push_back(std::move(node));
      }
    }
    for (const ir::If::Phi& phi : outer.phis) {
      const bool is_chosen = std::ranges::any_of(inner_phis, [&](const ir::If::Phi& first) {
        return phi.then_value == first.result && phi.else_value == first.else_value;
      });
      b.define(phi.result,
               is_chosen ? phi.then_value : b.select(truth, phi.then_value, phi.else_value));
    }
    return true;
  }

  // Takes a break out of the region if little but arithmetic follows it.
  static std::optional<ir::Break> take_last_break(ir::Region& body, u64 other_cost) {
    const bool has_tail = !body.empty() && std::holds_alternative<ir::Block>(body.back());
    if (body.size() < (has_tail ? 2 : 1)) return std::nullopt;
    const auto place = body.end() - (has_tail ? 2 : 1);
    const u64 cost = other_cost + (has_tail ? cost_of(body.back(), false) : 0);
    if (!std::holds_alternative<ir::Break>(*place) || cost > kMaxCost) return std::nullopt;
    ir::Break exit = std::get<ir::Break>(std::move(*place));
    ir::Node tail = has_tail ? std::move(body.back()) : ir::Block{};
    body.erase(place, body.end());
    ir::append(body, std::move(tail));
    return exit;
  }

  static void join_breaks(const ir::Builder& b, ir::Break& second) {
    const std::optional<ir::Break> first = take_last_break(b.region(), second.values.size());
    if (!first) return;
    const Operand truth = b.test(first->condition);
    for (size_t i = 0; i < second.values.size(); ++i) {
      second.values[i] = b.select(truth, first->values[i], second.values[i]);
    }
    second.condition = ir::where_set(b.bit_or(truth, b.test(second.condition)));
  }

  static void delay_last_break(ir::Region& body) {
    if (std::optional<ir::Break> exit = take_last_break(body, 0))
      body.emplace_back(std::move(*exit));
  }

  ir::Function& function_;
  Values values_;
};

}  // namespace

void convert_ifs(ir::Function& function) { Converter(function).convert(function.body); }

}  // namespace r600cl::backend
