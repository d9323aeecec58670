// Scalar promotion in loops: what every iteration stores to one address is kept in a value, and
// stored once after the loop.
//
//   loop { *p = *p + x }   =>   t = *p; loop { t = t + x }; *p = t
//
// The store comes before any break, so it runs at least once. Nothing else in the loop may touch
// its bytes but loads of exactly those, which take the value; and nothing in the loop lets another
// work-item see them.
#include <algorithm>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"

namespace r600cl::backend {
namespace {

constexpr size_t kMaxCandidates = 16;

struct Accesses {
  std::vector<ir::Instruction*> all;  // in program order
  std::vector<ir::Instruction*> candidates;
  bool synchronises = false;
};

Accesses accesses_of(ir::Loop& loop) {
  Accesses found;
  ir::for_each_instruction(loop.body, [&](ir::Instruction& instruction) {
    if (!ir::effects_of(instruction).any()) return;
    const ir::Access* access = ir::access_of(instruction);
    found.synchronises |= access == nullptr || access->is_volatile || instruction.is<ir::Atomic>();
    found.all.push_back(&instruction);
  });
  const Varying varying(loop);
  for (ir::Node& node : loop.body) {
    if (std::holds_alternative<ir::Break>(node)) break;
    auto* block = std::get_if<ir::Block>(&node);
    if (block == nullptr) continue;
    for (ir::Instruction& instruction : block->instructions) {
      const auto* store = instruction.as<ir::Store>();
      if (store != nullptr && store->access.element_bytes == 4 &&
          instruction.operands.size() == 2 && !varying.contains(instruction.operands[0]) &&
          found.candidates.size() < kMaxCandidates) {
        found.candidates.push_back(&instruction);
      }
    }
  }
  return found;
}

bool overlaps(const ir::Instruction* instruction, const Footprint& place) {
  return ir::access_of(*instruction) != nullptr && may_overlap(Footprint(*instruction), place);
}

// Returns the store that is to follow the loop.
ir::Instruction sink(const ir::Builder& before, ir::Loop& loop, const Accesses& accesses,
                     ir::Instruction& store) {
  ir::Function& function = before.function();
  const Footprint place(store);
  const ir::Operand data = store.operands[1];
  std::optional<ir::Operand> current;
  for (ir::Instruction* other : accesses.all) {
    if (other == &store) current = data;
    if (other == &store || !overlaps(other, place)) continue;
    if (!current) {
      function.origin = other->origin;
      const ir::Value initial = before.emit(ir::Load{place.access}, {place.base}, 1)[0];
      function.origin = {};
      current = loop.phis.emplace_back(ir::Loop::Phi{function.new_value(), initial, data}).result;
    }
    *other = {ir::Alu{hw::AluOp::Mov}, {*current}, other->results};
  }
  for (ir::Break* exit : breaks_of(loop)) exit->values.push_back(data);
  ir::Instruction after =
      std::exchange(store, {ir::Alu{hw::AluOp::Mov}, {data}, {function.new_value()}});
  after.operands[1] = loop.results.emplace_back(function.new_value());
  return after;
}

}  // namespace

void sink_stores(ir::Function& function) {
  rewrite_loops(function, [](const ir::Builder& b, ir::Loop&& loop) {
    const Accesses accesses = accesses_of(loop);
    std::vector<ir::Instruction> after;
    for (ir::Instruction* store : accesses.candidates) {
      if (accesses.synchronises || breaks_of(loop).empty()) break;
      const Footprint place(*store);
      const bool is_alone = std::ranges::all_of(accesses.all, [&](const ir::Instruction* other) {
        return other == store || !overlaps(other, place) ||
               (other->is<ir::Load>() && coincide(Footprint(*other), place));
      });
      if (is_alone) after.push_back(sink(b, loop, accesses, *store));
    }
    b.region().emplace_back(std::move(loop));
    for (const ir::Instruction& store : after) b.append(store);
  });
}

}  // namespace r600cl::backend
