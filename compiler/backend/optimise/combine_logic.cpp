// Rewrites bitwise functions of up to three operands by cut enumeration, as in technology mapping.
// With BFI, a choice takes one instruction and a majority two, however the program spells them.
//
//   z ^ (x & (y ^ z))   =>   BFI_INT x, y, z
//
// A cut is a set of earlier values from which an instruction is computed, with its truth table over
// them. An instruction is replaced if at most two instructions give the same table as one of its
// cuts, and more than that become dead.
#include <algorithm>
#include <array>

#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/evaluate.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

constexpr u32 kLeaves = 3;
constexpr size_t kMaxCuts = 8;
constexpr std::array<u8, kLeaves> kLeafTables{0xAA, 0xCC, 0xF0};
constexpr std::array kBitwise{NotInt, AndInt, OrInt, XorInt, BfiInt};

// Sources 0 to 2 are the leaves, and 3 is the result of the step before.
struct Step {
  hw::AluOp op = Nop;
  std::array<u8, 3> sources{};
};
using Cover = ir::ShortList<Step, 2>;

// By truth table. Leaves are in program order, and a cover's first step uses the early ones.
std::array<Cover, 256> find_covers() {
  std::array<Cover, 256> covers;
  const auto for_each_step = [](u8 source_count, u8 earlier, const auto& visit) {
    const std::array<u8, 4> tables{kLeafTables[0], kLeafTables[1], kLeafTables[2], earlier};
    for (const hw::AluOp op : kBitwise) {
      for (int code = 0; code < source_count * source_count * source_count; ++code) {
        const std::array in{u8(code % source_count), u8(code / source_count % source_count),
                            u8(code / source_count / source_count)};
        visit(Step{op, in},
              static_cast<u8>(hw::evaluate(op, tables[in[0]], tables[in[1]], tables[in[2]])));
      }
    }
  };
  std::array<Cover, 256> single;
  for_each_step(kLeaves, 0, [&](const Step& step, u8 table) {
    if (covers[table].empty()) covers[table] = {step};
  });
  for (const u8 first_leaves : {2, 3}) {
    for_each_step(first_leaves, 0, [&](const Step& first, u8 earlier) {
      if (!std::exchange(single[earlier], {first}).empty()) return;
      for_each_step(kLeaves + 1, earlier, [&](const Step& second, u8 table) {
        if (covers[table].empty()) covers[table] = {first, second};
      });
    });
  }
  return covers;
}

// A value as a function of a few others.
struct Cut {
  ir::ShortList<Operand, kLeaves> leaves;  // sorted
  u8 table = 0;
  u8 dying = 0;  // instructions between them and the value that nothing else needs
};

// The cut's table over more leaves.
u8 table_over(const Cut& cut, const Cut& wider) {
  u8 table = 0;
  for (u32 row = 0; row < 8; ++row) {
    u32 own_row = 0;
    for (u32 i = 0; i < cut.leaves.size(); ++i) {
      const auto place = std::ranges::find(wider.leaves, cut.leaves[i]) - wider.leaves.begin();
      own_row |= (row >> place & 1) << i;
    }
    table |= (cut.table >> own_row & 1) << row;
  }
  return table;
}

std::optional<Cut> joined(hw::AluOp op, const Cut& a, const Cut& b) {
  Cut both{.leaves = a.leaves, .dying = static_cast<u8>(std::min(a.dying + b.dying + 1, 100))};
  for (const Operand leaf : b.leaves) {
    if (std::ranges::count(both.leaves, leaf) != 0) continue;
    if (both.leaves.size() == kLeaves) return std::nullopt;
    both.leaves.push_back(leaf);
  }
  std::ranges::sort(both.leaves, {}, [](Operand leaf) { return std::pair(leaf.is_value(), leaf); });
  both.table = hw::evaluate(op, table_over(a, both), table_over(b, both));
  return both;
}

class Combiner {
 public:
  explicit Combiner(const ir::Function& function)
      : values_(function), cuts_(function.value_count) {}

  bool improve(const ir::Builder& b, const ir::Instruction& instruction) {
    const Expression e = expression_of(instruction);
    if (e.op != AndInt && e.op != OrInt && e.op != XorInt && e.op != NotInt) return false;
    std::vector<Cut>& cuts = cuts_[instruction.results[0].id];
    const std::vector<Cut> seconds = e.op == NotInt ? std::vector<Cut>(1) : cuts_of(e.b);
    for (const Cut& first : cuts_of(e.a)) {
      for (const Cut& second : seconds) {
        if (const std::optional<Cut> cut = joined(e.op, first, second)) cuts.push_back(*cut);
      }
    }
    std::ranges::stable_sort(cuts, std::greater(), &Cut::dying);
    cuts.resize(std::min(cuts.size(), kMaxCuts));

    static const std::array<Cover, 256> kCovers = find_covers();
    const auto gain = [](const Cut& cut) {
      return kCovers[cut.table].empty() ? 0
                                        : cut.dying - static_cast<int>(kCovers[cut.table].size());
    };
    const Cut& best = *std::ranges::max_element(cuts, {}, gain);
    if (gain(best) <= 0) return false;
    std::array<Operand, kLeaves + 1> sources{ir::kFalse, ir::kFalse, ir::kFalse};
    std::ranges::copy(best.leaves, sources.begin());
    const Cover& cover = kCovers[best.table];
    for (const Step& step : cover) {
      const ir::Value result =
          &step + 1 == cover.end() ? instruction.results[0] : b.function().new_value();
      b.append(instruction_for(
          {step.op, sources[step.sources[0]], sources[step.sources[1]], sources[step.sources[2]]},
          result));
      sources.back() = result;
    }
    return true;
  }

 private:
  std::vector<Cut> cuts_of(Operand operand) const {
    std::vector<Cut> cuts{{.leaves = {operand}, .table = kLeafTables[0]}};
    if (!operand.is_value()) return cuts;
    for (const Cut& cut : cuts_[operand.bits]) {
      cuts.push_back(cut);
      if (values_.uses(operand) > 1) cuts.back().dying = 0;
    }
    return cuts;
  }

  Values values_;
  std::vector<std::vector<Cut>> cuts_;
};

}  // namespace

void combine_logic(ir::Function& function) {
  Combiner combiner(function);
  ir::rewrite(function, [&](const ir::Builder& b, const ir::Instruction& instruction) {
    return combiner.improve(b, instruction);
  });
}

}  // namespace r600cl::backend
