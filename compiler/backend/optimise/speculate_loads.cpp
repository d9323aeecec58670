// Speculative load hoisting: moves loads out of ifs that are not converted, so that they share a
// fetch clause with their neighbours. A wavefront waits for memory once a clause, and tiles are
// often loaded by a series of bounds checks.
//
//   if (c) tile[i] = load p   =>   x = load (c ? p : 0)
//                                  if (c) tile[i] = x
//
// speculation.h says why it is right.
#include <algorithm>
#include <unordered_set>

#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/speculation.h"

namespace r600cl::backend {
namespace {

using ir::Operand;
using Instructions = std::vector<ir::Instruction>;

constexpr size_t kMaxLoads = 8;
constexpr size_t kMaxMoved = 48;

bool is_fetch(const ir::Instruction& instruction) {
  return instruction.is<ir::Load>() && can_speculate(instruction);
}

// An arm's first block, as what can go before the if and what must stay.
struct Parts {
  Instructions early;
  Instructions late;
};

Parts divide(const ir::Block& block) {
  Parts parts;
  std::unordered_set<u32> late;
  for (const ir::Instruction& instruction : block.instructions) {
    const bool is_early =
        can_speculate(instruction) && std::ranges::none_of(instruction.operands, [&](Operand o) {
          return o.is_value() && late.contains(o.bits);
        });
    (is_early ? parts.early : parts.late).push_back(instruction);
    if (is_early && !instruction.is<ir::Load>()) continue;
    for (const ir::Value result : instruction.results) late.insert(result.id);
  }
  return parts;
}

class Speculator {
 public:
  explicit Speculator(ir::Function& function) : function_(function), values_(function) {}

  void visit(ir::Region& region) {
    std::vector<std::optional<Parts>> candidates;
    std::vector<bool> fetches;
    for (ir::Node& node : region) {
      ir::for_each_child(node, [&](ir::Region& child) { visit(child); });
      const auto* block = std::get_if<ir::Block>(&node);
      candidates.push_back(parts_of(node));
      fetches.push_back(candidates.back() ||
                        (block != nullptr && std::ranges::any_of(block->instructions, is_fetch)));
    }
    ir::Region result;
    const ir::Builder b(function_, result);
    for (size_t i = 0; i < region.size(); ++i) {
      const auto is_near = [&](size_t other) {
        return other < region.size() && candidates[other].has_value();
      };
      const bool has_neighbour =
          (i > 0 && fetches[i - 1]) || is_near(i - 2) || is_near(i + 1) || is_near(i + 2);
      if (candidates[i] && has_neighbour) {
        auto& branch = std::get<ir::If>(region[i]);
        const Operand truth = b.test(branch.condition);
        for (const ir::Instruction& instruction : candidates[i]->early)
          speculate(b, instruction, truth, true);
        branch.then_region.front() = ir::Block{candidates[i]->late};
      }
      ir::append(result, std::move(region[i]));
    }
    region = std::move(result);
  }

 private:
  // A test of equality, of a small number such as a local id, or of what all lanes agree on often
  // fails in a whole wavefront, which would then load in vain.
  bool usually_holds(const ir::Condition& test) const {
    const auto all = [&](const auto& is) { return std::ranges::all_of(test.operands, is); };
    const bool is_flag = test.compare == hw::AluOp::SetNeInt;
    return test.compare != hw::AluOp::SetEInt &&
           !all([&](Operand o) { return values_.is_uniform(o); }) &&
           (is_flag || !all([&](Operand o) { return values_.known(o).fits(10); }));
  }

  std::optional<Parts> parts_of(const ir::Node& node) const {
    const auto* branch = std::get_if<ir::If>(&node);
    if (branch == nullptr || branch->then_region.empty() || !branch->else_region.empty())
      return std::nullopt;
    const auto* block = std::get_if<ir::Block>(&branch->then_region.front());
    if (block == nullptr || !usually_holds(branch->condition)) return std::nullopt;
    Parts parts = divide(*block);
    const size_t loads = std::ranges::count_if(parts.early, is_fetch);
    if (loads == 0 || loads > kMaxLoads || parts.early.size() > kMaxMoved) return std::nullopt;
    return parts;
  }

  ir::Function& function_;
  Values values_;
};

}  // namespace

void speculate_loads(ir::Function& function) { Speculator(function).visit(function.body); }

}  // namespace r600cl::backend
