// Register constraints for vector operands: what a fetch or a store takes as a whole register gets
// its channels in one.
//
//   store i, a, b   =>   u.x = i; v.x = a; v.y = b; store u.x, v.x, v.y
//
// A store reads its index from an x and its data from x onwards, with no swizzle; a texture fetch
// reads its coordinates from one register, and any fetch writes one. Operands are copied into new
// values with such locations, so no value gets two demands. Coalescing removes the copies that it
// can.
//
// The results of a wide opcode come out in certain slots. Where coalescing may tie one of them to
// other values, they get their channels here; scheduling chooses for the rest.
#include <algorithm>
#include <bit>
#include <unordered_map>

#include "compiler/backend/machine/code/liveness.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

class VectorCollector {
 public:
  VectorCollector(Code& code, u32 budget) : code_(code), uses_(code), budget_(budget) {}

  void run() {
    for (u32 position = 0; position < code_.size(); ++position) {
      Instruction& instruction = code_.instructions[position];
      if (starts_run(position)) run_start_ = position;
      const std::span operands(instruction.operands.begin(), instruction.operands.size());
      if (instruction.kind == Kind::Store) {
        if (operands[0].is_undefined()) operands[0] = ir::literal(0);
        copy_together(operands.first(1));
        copy_together(operands.subspan(1));
      } else if (instruction.kind == Kind::Fetch) {
        if (std::holds_alternative<ir::Texture>(instruction.operation)) {
          // The instruction can select zero for itself.
          for (Operand& operand : operands) {
            if (operand == Operand(ir::literal(0))) operand = {};
          }
          copy_together(operands);
        }
        place_results(instruction.results);
      }
    }
    code_.edit(std::move(copies_));
  }

 private:
  // Stores with nothing between them may be many more than the registers could hold copies for.
  bool starts_run(u32 position) const {
    const Kind kind = code_[position].kind;
    return position == 0 || code_[position - 1].kind != kind ||
           (kind == Kind::Store && (position - run_start_) * kStorePressure > budget_);
  }

  // The copies stand before the whole clause or batch, unless part of it gives their source.
  void copy_together(std::span<Operand> operands) {
    u32 before = run_start_;
    for (const Operand operand : operands) {
      if (operand.is_value()) before = std::max(before, uses_.definition(operand.value()) + 1);
    }
    const u32 reg = code_.register_count();
    for (size_t channel = 0; channel < operands.size(); ++channel) {
      Operand& operand = operands[channel];
      if (operand.is_undefined()) continue;
      const Value copy = code_.new_value({reg, static_cast<u8>(channel)});
      copies_.push_back({before, alu(hw::AluOp::Mov, copy, {operand})});
      operand = copy;
    }
  }

  void place_results(const ir::Results& results) {
    u32 used = 0;
    bool stays_whole = false;  // may be stored as it is, or carried round a loop
    for (const Value result : results) {
      used += uses_.of(result).empty() ? 0 : 1;
      for (const u32 user : uses_.of(result)) {
        stays_whole |= code_[user].kind == Kind::Store || code_[user].is_copy();
      }
    }
    if (used < 2) return;
    // Pairs and triples take the channels in turn, to spread them over the read ports.
    const bool rotates = used < hw::kChannels && !stays_whole;
    u32 reg = kNone;
    for (size_t i = 0; i < results.size(); ++i) {
      if (uses_.of(results[i]).empty()) continue;
      if (reg == kNone) reg = code_.location(results[i]).reg;
      code_.location(results[i]) = {reg, static_cast<u8>(rotates ? turn_++ % hw::kChannels : i)};
    }
  }

  Code& code_;
  const Uses uses_;
  const u32 budget_;
  std::vector<Code::Insertion> copies_;
  u32 run_start_ = 0;
  u32 turn_ = 0;
};

void place_wide_results(Code& code) {
  if (std::ranges::none_of(code.instructions, &Instruction::is_wide)) return;
  const Uses uses(code);
  std::unordered_map<u32, u8> variables;  // the channels that they are likely to get, by register
  u32 turn = 0;
  for (const Instruction& instruction : code.instructions) {
    const u32 slots = instruction.is_wide() ? hw::result_slots(instruction.op(), code.isa()) : 0;
    if (slots == 0) continue;
    std::vector<std::pair<u32, Location>> copies;  // of which result, and to where
    for (u32 i = 0; i < instruction.results.size(); ++i) {
      for (const u32 user : uses.of(instruction.results[i])) {
        if (code[user].is_copy()) copies.emplace_back(i, code.location(code[user].results[0]));
      }
    }
    u32 wanted = slots;
    for (auto [i, to] : copies) {
      if (to.channel == kAnyChannel && variables.contains(to.reg)) to.channel = variables[to.reg];
      const u32 slot = to.channel == kAnyChannel ? 0 : 1U << to.channel >> i;
      if ((wanted & slot) != 0) wanted = slot;
    }
    if (copies.empty() && !std::has_single_bit(slots)) continue;
    const u32 first = std::has_single_bit(wanted) ? std::countr_zero(wanted) : turn++ % 2 * 2;
    for (u32 i = 0; i < instruction.results.size(); ++i) {
      code.location(instruction.results[i]).channel = static_cast<u8>(first + i);
    }
    for (const auto& [i, to] : copies) variables.emplace(to.reg, first + i);
  }
}

}  // namespace

void collect_vectors(Code& code, u32 budget) {
  VectorCollector(code, budget).run();
  place_wide_results(code);
}

}  // namespace r600cl::backend::machine
