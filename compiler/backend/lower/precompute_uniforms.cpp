// Preshader extraction: arithmetic that is the same in all work-items is done once, by the host.
//
//   r = RECIP_IEEE c[24]        host c[40] = RECIP_IEEE c[24]
//   y = MUL_IEEE x, r      =>   y = MUL_IEEE x, c[40]
//
// It has no effect and cannot fail, so it may leave any branch or loop. The host evaluates opcodes
// as constant folding does: the exact ones give the GPU's bits, and the approximate ones the
// nearest result, which the GPU might give too. All variants must agree on that last bit, so the
// approximate ones are taken once, before the variants part. Later only the reciprocal of an
// integer divisor is, whose error is corrected.
//
// An ALU group reads only two pairs of constants. So what takes one spare slot stays, and the
// results that the code reads lie side by side.
#include <algorithm>
#include <ranges>

#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"

namespace r600cl::backend {
namespace {

using ir::Operand;

constexpr u32 kLeastCost = 2;
constexpr u32 kScarceSlotCost = 2;

class Extractor {
 public:
  Extractor(ir::Function& function, const hw::Chip& chip, u32 first_dword, Precomputed which)
      : function_(function),
        isa_(hw::isa_of(chip)),
        which_(which),
        next_dword_(first_dword + function.uniforms.size()),
        entries_(function.value_count) {}

  void run() {
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& each) {
      const Expression e = expression_of(each);
      if (e.op == hw::AluOp::MulIeee && e.a.is_value() &&
          e.b == ir::float_literal(kReciprocalScale))
        entries_[e.a.bits].is_corrected = true;
    });
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& each) { note(each); });
    const size_t earlier = function_.uniforms.size();
    // The code's own operands come first, so that they get neighbouring dwords.
    for_each_varying_operand([&](Operand& operand) {
      if (!operand.is_value() || !is_wanted(entries_[operand.bits])) return;
      give_dword(operand);
    });
    // Users follow their operands, so this reaches all that a result needs.
    for (const ir::Instruction& instruction : uniform_ | std::views::reverse) {
      if (entries_[instruction.results[0].id].dword == 0) continue;
      ir::Uniform& uniform = function_.uniforms.emplace_back(
          entries_[instruction.results[0].id].dword,
          ir::Instruction{.operation = instruction.operation, .operands = instruction.operands});
      for (Operand& operand : uniform.instruction.operands) {
        if (operand.is_value()) give_dword(operand);
      }
    }
    std::ranges::reverse(std::span(function_.uniforms).subspan(earlier));
  }

 private:
  struct Entry {
    u32 cost = 0;   // of the longest chain that ends in it; 0 if it is not uniform
    u32 dword = 0;  // once the host computes it
    bool is_approximate = false;
    bool is_corrected = false;
  };

  bool is_wanted(const Entry& entry) const {
    return which_ == Precomputed::Approximate ? entry.is_approximate : entry.cost >= kLeastCost;
  }

  bool is_uniform(const ir::Instruction& instruction) const {
    if (!instruction.is<ir::Alu>()) return false;
    const Entry& entry = entries_[instruction.results[0].id];
    return which_ == Precomputed::Approximate ? entry.is_approximate : entry.cost != 0;
  }

  void note(const ir::Instruction& instruction) {
    const auto* alu = instruction.as<ir::Alu>();
    if (alu == nullptr || hw::info(alu->op).special() ||
        function_.uniforms.size() + uniform_.size() == compiler::kMaxUniforms)
      return;
    Entry& entry = entries_[instruction.results[0].id];
    const bool is_approximate = hw::info(alu->op).approximate();
    if (is_approximate && which_ == Precomputed::Exact && !entry.is_corrected) return;
    u32 cost = 0;
    for (const Operand operand : instruction.operands) {
      if (operand.is_literal() || operand.is_parameter()) continue;
      if (!operand.is_value() || entries_[operand.bits].cost == 0) return;
      cost = std::max(cost, entries_[operand.bits].cost);
    }
    const hw::SlotClass slots = hw::info(alu->op).slots(isa_);
    const bool is_scarce = slots != hw::SlotClass::Any && slots != hw::SlotClass::Vector;
    entry.is_approximate = is_approximate;
    entry.cost = cost + (is_scarce ? kScarceSlotCost : 1);
    uniform_.push_back(instruction);
  }

  // Those of all but the uniform instructions, of which the ones that stay unused are dead.
  template <typename Visit>
  void for_each_varying_operand(const Visit& visit) {
    ir::for_each_node(function_.body, [&](ir::Node& node) {
      auto* block = std::get_if<ir::Block>(&node);
      if (block == nullptr) return ir::for_each_own_operand(node, visit);
      for (ir::Instruction& instruction : block->instructions) {
        if (!is_uniform(instruction)) std::ranges::for_each(instruction.operands, visit);
      }
    });
  }

  void give_dword(Operand& operand) {
    u32& dword = entries_[operand.bits].dword;
    if (dword == 0) dword = next_dword_++;
    operand = ir::in_place_of(operand, ir::constant(dword));
  }

  ir::Function& function_;
  hw::Isa isa_;
  Precomputed which_;
  u32 next_dword_;
  std::vector<Entry> entries_;            // by value
  std::vector<ir::Instruction> uniform_;  // in program order
};

}  // namespace

void precompute_uniforms(ir::Function& function, const hw::Chip& chip, u32 first_dword,
                         Precomputed which) {
  Extractor(function, chip, first_dword, which).run();
}

}  // namespace r600cl::backend
