// Chooses the assumptions for code versioning. Sizes, strides and counts are nearly always modest,
// and often aligned. Knowing so gives addresses 24-bit multiplies, bounds trip counts, lets bytes
// move four at a time, takes the signs out of divisions and keeps stores apart.
//
// Each such gain is tried with assumptions about all the arguments. Where it then holds, only the
// assumptions that it depends on are kept. This is a heuristic: the passes prove all that they use
// from the assumptions, and the runtime checks those.
#include "compiler/backend/pipeline/assume.h"

#include <algorithm>
#include <set>

#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/ir/header.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/optimise/combine.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;
using Dwords = std::set<u32>;
using Assumptions = std::map<u32, ir::Assumption>;

constexpr u32 kMaxFactor = 1 << 22;
constexpr std::array<u32, 3> kMaxGlobalSize{1 << 22, 1 << 16, 1 << 16};
constexpr u32 kMaxGlobalOffset = 1 << 16;
constexpr u32 kMaxStep = 1 << 20;
constexpr u32 kDword = 4;

bool moves_bits_up(hw::AluOp op) {
  return op == AddInt || op == SubInt || op == MulLoInt || op == MulInt24 || op == MulUint24 ||
         op == LshlInt;
}

void tighten(ir::Assumption& assumed, const ir::Assumption& more) {
  assumed = {std::max(assumed.min, more.min), std::min(assumed.max, more.max),
             std::max(assumed.alignment, more.alignment)};
}

void tighten(Assumptions& all, const Assumptions& more) {
  for (const auto& [dword, assumed] : more) tighten(all[dword], assumed);
}

// Adds `more`, and what follows from it for the fields that differ between a launch's dispatches.
Assumptions combined(Assumptions all, const Assumptions& more) {
  tighten(all, more);
  for (u32 d = 0; d < 3; ++d) {
    if (!more.contains(header::global_offset(d).bits)) continue;
    const u32 size = all[header::global_size(d).bits].max;
    all[header::first_global_id(d).bits].max = size + kMaxGlobalOffset;
    all[header::first_work_group(d).bits].max = all[header::work_group_count(d).bits].max = size;
  }
  return all;
}

// What each value's size depends on.
class Sources {
 public:
  explicit Sources(const ir::Function& function, const Values& values)
      : sources_(function.value_count) {
    ir::for_each_node(function.body, [&](const ir::Node& node) {
      std::visit([&](const auto& part) { add(part, values); }, node);
    });
  }

  // Calls visit(operand) once for each that the roots come from, and goes on where it says so.
  template <typename Visit>
  void trace(std::vector<Operand> waiting, const Visit& visit) const {
    std::set<Operand> seen;
    while (!waiting.empty()) {
      const Operand operand = waiting.back();
      waiting.pop_back();
      if (!seen.insert(operand).second || !visit(operand) || !operand.is_value()) continue;
      waiting.insert(waiting.end(), sources_[operand.bits].begin(), sources_[operand.bits].end());
    }
  }

 private:
  void add(const ir::Break&, const Values&) {}
  void add(const ir::Block& block, const Values&) {
    for (const ir::Instruction& instruction : block.instructions) {
      const Expression e = expression_of(instruction);
      const bool computes = instruction.is<ir::Divide>() ||
                            (hw::info(e.op).source == hw::AluType::Int && !is_comparison(e.op));
      if (!computes) continue;
      sources_[instruction.results[0].id].assign(
          instruction.operands.begin() + (e.op == CndEInt ? 1 : 0), instruction.operands.end());
    }
  }
  void add(const ir::If& branch, const Values&) {
    for (const ir::If::Phi& phi : branch.phis)
      sources_[phi.result.id] = {phi.then_value, phi.else_value};
  }
  void add(const ir::Loop& loop, const Values& values) {
    for (const ir::Loop::Phi& phi : loop.phis) sources_[phi.result.id] = {phi.initial, phi.next};
    for (const ExitCondition& exit : exit_conditions_of(loop, values))
      sources_[exit.phi->result.id].push_back(exit.bound());
  }

  std::vector<std::vector<Operand>> sources_;
};

class AssumptionChooser {
 public:
  AssumptionChooser(ir::Function& function, const Options& options)
      : function_(function),
        chip_(hw::chip_of(options.family)),
        facts_(function.assumptions),
        values_(function),
        sources_(function, values_) {
    for (const compiler::Argument& argument : options.arguments) {
      if (argument.kind != compiler::ArgumentKind::Value) continue;
      for (u32 at = 0; at + kDword <= argument.size; at += kDword)
        arguments_.insert((argument.offset + at) / kDword);
    }
  }

  std::vector<compiler::ParameterAssumption> run(const StrideHints& hints) {
    for (const auto& [dword, hint] : hints) {
      if (arguments_.contains(dword) || dword == header::global_size(0).bits) chosen_[dword] = hint;
    }
    bound_induction_variables();
    drop_signs();
    narrow_products();
    align_bytes();

    std::vector<compiler::ParameterAssumption> assumptions;
    for (const auto& [dword, assumed] : chosen_)
      assumptions.push_back({dword, assumed.min, assumed.max, assumed.alignment});
    return assumptions;
  }

 private:
  Values values_with(const Assumptions& assumptions) {
    function_.assumptions = combined(facts_, assumptions);
    return Values(function_);
  }

  void assume_at_most(Assumptions& assumptions, const Dwords& dwords, u32 most) const {
    for (const u32 dword : dwords) {
      if (arguments_.contains(dword)) tighten(assumptions[dword], {.max = most});
      for (u32 d = 0; d < 3; ++d) {
        const std::array fields{header::first_global_id(d), header::first_work_group(d),
                                header::work_group_count(d), header::global_size(d),
                                header::global_offset(d)};
        if (std::ranges::count(fields, ir::constant(dword)) == 0) continue;
        tighten(assumptions[header::global_size(d).bits], {.max = kMaxGlobalSize[d]});
        assumptions[header::global_offset(d).bits].max = kMaxGlobalOffset;
      }
    }
  }

  // The constants that could make the roots large.
  Dwords dwords_behind(const std::vector<Operand>& roots) const {
    constexpr u32 kSmallBits = 10;
    Dwords dwords;
    sources_.trace(roots, [&](Operand operand) {
      if (operand.is_constant()) dwords.insert(operand.bits);
      return !values_.known(operand).fits(kSmallBits);
    });
    return dwords;
  }

  Assumptions assumptions_for(const ir::Loop& loop) const {
    std::vector<Operand> starts;
    std::vector<Operand> steps;
    std::vector<Operand> bounds;
    for (const ExitCondition& exit : exit_conditions_of(loop, values_)) {
      starts.push_back(exit.phi->initial);
      steps.push_back(values_.step_of(*exit.phi).value_or(ir::kFalse));
      bounds.push_back(exit.bound());
    }
    Assumptions assumptions;
    const Dwords in_steps = dwords_behind(steps);
    assume_at_most(assumptions, dwords_behind(starts), kMaxFactor);
    assume_at_most(assumptions, in_steps, kMaxStep);
    assume_at_most(assumptions, dwords_behind(bounds), kMaxFactor);
    for (const u32 dword : in_steps) {
      if (arguments_.contains(dword)) tighten(assumptions[dword], {.min = 1});
    }
    return assumptions;
  }

  // A counter with a range cannot wrap round, and can be a factor of a 24-bit product.
  void bound_induction_variables() {
    constexpr size_t kMaxLoops = 64;
    std::vector<const ir::Loop*> loops;
    const auto is_bounded = [](const ir::Loop* loop, const Values& values) {
      return prove_max_trips(*loop, values).value_or(UINT32_MAX) <= 2 * kMaxFactor;
    };
    ir::for_each_node(function_.body, [&](const ir::Node& node) {
      const auto* loop = std::get_if<ir::Loop>(&node);
      if (loop != nullptr && !is_bounded(loop, values_) && loops.size() < kMaxLoops)
        loops.push_back(loop);
    });
    if (loops.empty()) return;
    Assumptions trial = chosen_;
    for (const ir::Loop* loop : loops) tighten(trial, assumptions_for(*loop));
    const Values values = values_with(trial);
    for (const ir::Loop* loop : loops) {
      if (is_bounded(loop, values)) tighten(chosen_, assumptions_for(*loop));
    }
  }

  bool is_narrow(const Expression& e, const Values& values) const {
    return narrow_multiply(values.known(e.a), values.known(e.b), chip_) ||
           (e.op == MulInt24 && hw::has_opcode(chip_, MulInt24));
  }

  void narrow_products() {
    std::vector<Operand> addresses;
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      if (ir::access_of(instruction) != nullptr) addresses.push_back(instruction.operands[0]);
    });
    std::vector<Expression> products;
    std::vector<Operand> factors;
    sources_.trace(addresses, [&](Operand operand) {
      const Expression e = values_.definition(operand);
      const bool multiplies = e.op == MulLoInt || e.op == MulInt24 || e.by_literal(LshlInt);
      if (multiplies && !is_narrow(e, values_)) {
        products.push_back(e);
        factors.insert(factors.end(), {e.a, e.b});
      }
      return e.op == Nop || e.op == CndEInt || moves_bits_up(e.op);
    });
    if (products.empty()) return;
    Assumptions trial = chosen_;
    assume_at_most(trial, dwords_behind(factors), kMaxFactor);
    const Values values = values_with(trial);
    factors.clear();
    for (const Expression& e : products) {
      if (is_narrow(e, values)) factors.insert(factors.end(), {e.a, e.b});
    }
    assume_at_most(chosen_, dwords_behind(factors), kMaxFactor);
  }

  // Of divisions whose operands are computed from arguments and ids alone.
  void drop_signs() {
    constexpr u32 kMaxOperand = 1 << 29;
    std::vector<Operand> divided;
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      const auto* divide = instruction.as<ir::Divide>();
      if (divide != nullptr && divide->is_signed)
        divided.insert(divided.end(), instruction.operands.begin(), instruction.operands.end());
    });
    std::erase_if(divided, [&](Operand operand) { return values_.known(operand).fits(31); });
    if (divided.empty()) return;
    Assumptions trial = chosen_;
    assume_at_most(trial, dwords_behind(divided), kMaxOperand);
    const Values values = values_with(trial);
    std::erase_if(divided, [&](Operand operand) { return !values.known(operand).fits(31); });
    assume_at_most(chosen_, dwords_behind(divided), kMaxOperand);
  }

  void align_bytes() {
    constexpr size_t kMaxArguments = 32;
    std::set<std::pair<Operand, i64>> starts;
    std::vector<Footprint> places;
    ir::for_each_instruction(function_.body, [&](const ir::Instruction& instruction) {
      const ir::Access* access = ir::access_of(instruction);
      if (access == nullptr || access->space != ir::Space::Global ||
          access->element_bytes == kDword)
        return;
      places.emplace_back(instruction);
      starts.emplace(places.back().base, places.back().start());
    });
    std::vector<Operand> bases;
    for (const Footprint& place : places) {
      const bool has_neighbour = starts.contains({place.base, place.end()});
      if (has_neighbour && place.start() % kDword == 0 && place.access.alignment < kDword)
        bases.push_back(place.base);
    }
    Dwords aligned = dwords_behind(bases);
    std::erase_if(aligned, [&](u32 dword) { return !arguments_.contains(dword); });
    if (aligned.empty() || aligned.size() > kMaxArguments) return;
    const auto count_with = [&](const Dwords& dwords) {
      Assumptions trial;
      for (const u32 dword : dwords) trial[dword].alignment = kDword;
      const Values values = values_with(trial);
      return std::ranges::count_if(
          bases, [&](Operand base) { return values.known(base).trailing_zeros() >= 2; });
    };
    const auto most = count_with(aligned);
    for (const u32 dword : Dwords(aligned)) {
      aligned.erase(dword);
      if (count_with(aligned) == most) continue;
      aligned.insert(dword);
      chosen_[dword].alignment = kDword;
    }
  }

  ir::Function& function_;
  const hw::Chip& chip_;
  const Assumptions facts_;
  const Values values_;  // with the facts alone
  const Sources sources_;
  Dwords arguments_;  // those passed by value
  Assumptions chosen_;
};

}  // namespace

std::vector<compiler::ParameterAssumption> usual_assumptions(ir::Function function,
                                                             const Options& options,
                                                             const StrideHints& hints) {
  return AssumptionChooser(function, options).run(hints);
}

void assume(ir::Function& function, std::span<const compiler::ParameterAssumption> assumptions) {
  Assumptions more;
  for (const auto& [dword, min, max, alignment] : assumptions) more[dword] = {min, max, alignment};
  function.assumptions = combined(std::move(function.assumptions), more);
}

}  // namespace r600cl::backend
