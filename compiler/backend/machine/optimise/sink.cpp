// Code sinking: moves arithmetic down to the last block that dominates all its uses, but never into
// a loop.
//
//   t = a * b; if (c) use(t)   =>   if (c) { t = a * b; use(t) }
//
// The new place dominates the uses and is dominated by the old one, so operands and result stay
// visible. No ALU group is then issued for work that its block does not need, and scheduling lifts
// the work back into whatever slots are free.
#include <algorithm>

#include "compiler/backend/machine/code/liveness.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

// Over this many instructions, two values may stay live in the place of one.
constexpr u32 kShortWay = 48;

class Sinker {
 public:
  explicit Sinker(Code& code)
      : code_(code),
        liveness_(code),
        structure_(liveness_.structure),
        places_(code.size()),
        in_variable_(code.value_count()),
        near_variable_(code.value_count()) {
    std::iota(places_.begin(), places_.end(), 0);
    for (const Instruction& instruction : code.instructions) {
      if (instruction.kind == Kind::PhiSource) in_variable_[instruction.operands[0].bits] = true;
      if (instruction.kind == Kind::PhiResult) in_variable_[instruction.results[0].id] = true;
    }
    for (const Instruction& instruction : code.instructions) {
      if (!is_variable_copy(instruction)) continue;
      near_variable_[instruction.results[0].id] = true;
      for_each_read(instruction, [&](Value value) { near_variable_[value.id] = true; });
    }
    find_block_starts();
  }

  void run() {
    std::vector<Code::Insertion> insertions;
    std::vector<bool> removed(code_.size());
    for (u32 position = code_.size(); position-- > 0;) {
      const Instruction& instruction = code_[position];
      if (instruction.kind != Kind::Alu || instruction.is_copy() || is_variable_copy(instruction) ||
          instruction.reads_clock()) {
        continue;
      }
      const u32 place = last_place(position);
      if (place <= position || !is_cheap(position, place)) continue;
      places_[position] = place;
      removed[position] = true;
      insertions.push_back({place, instruction});
    }
    std::ranges::reverse(insertions);
    code_.edit(std::move(insertions), removed);
  }

 private:
  struct BlockStart {
    u32 block = 0;
    u32 after_copies = 0;
  };

  bool is_variable_copy(const Instruction& instruction) const {
    return instruction.kind == Kind::Alu &&
           (in_variable_[instruction.results[0].id] ||
            (instruction.is_copy() && in_variable_[instruction.operands[0].bits]));
  }

  // Work that an instruction needs goes to the start of its block, after the copies out of
  // variables. Phi sources and the marker after them count as part of the block that they end.
  void find_block_starts() {
    block_starts_.reserve(code_.size());
    BlockStart start;
    for (u32 position = 0; position < code_.size(); ++position) {
      const bool continues = position != 0 && code_[position - 1].kind == Kind::PhiSource;
      if (!continues && structure_.block_at(position) == position) start = {position, position};
      block_starts_.push_back(start);
      const Instruction& instruction = code_[position];
      if (start.after_copies == position && instruction.is_copy() &&
          in_variable_[instruction.operands[0].bits]) {
        ++start.after_copies;
      }
    }
  }

  u32 last_place(u32 position) const {
    u32 first = kNone;
    u32 last = 0;
    for (const Value result : code_[position].results) {
      for (const u32 user : liveness_.uses.of(result)) {
        first = std::min(first, places_[user]);
        last = std::max(last, places_[user]);
      }
    }
    if (first == kNone) return position;
    const u32 loop_depth = structure_.loop_depth_at(position);
    for (u32 region = structure_.region_at(first);
         structure_[region].end < last || structure_[region].loop_depth > loop_depth;
         region = structure_[region].parent) {
      first = structure_[region].entry;
    }
    const BlockStart start = block_starts_[first];
    return start.block == structure_.block_at(position) ? position : start.after_copies;
  }

  bool is_cheap(u32 position, u32 place) const {
    const bool is_short = place - position <= kShortWay;
    const bool enters_next_branch =
        structure_.region_at(place) != structure_.region_at(position) &&
        structure_.block_at(structure_[structure_.region_at(place)].entry) ==
            structure_.block_at(position) &&
        structure_[structure_.region_at(place)].begin + 1 == place;
    u32 prolonged = 0;
    bool blocks_variable = false;
    for_each_read(code_[position], [&](Value value) {
      if (liveness_.end(value) >= place) return;
      ++prolonged;
      blocks_variable |= near_variable_[value.id];  // its successor may need the location
    });
    return prolonged <= (is_short ? 2 : 1) * code_[position].results.size() &&
           (enters_next_branch || !blocks_variable);
  }

  Code& code_;
  const Liveness liveness_;
  const Structure& structure_;
  std::vector<u32> places_;               // where each instruction is to be
  std::vector<BlockStart> block_starts_;  // by position
  std::vector<bool> in_variable_;
  std::vector<bool> near_variable_;  // copied into or out of one
};

}  // namespace

void sink(Code& code) { Sinker(code).run(); }

}  // namespace r600cl::backend::machine
