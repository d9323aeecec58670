// Runs the passes. More registers buy fuller groups and fewer fetch clauses, but cost wavefronts,
// so the later passes run with a few budgets and the timing model picks among the results.
#include "compiler/backend/machine/generate.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "compiler/backend/error.h"
#include "compiler/backend/machine/analysis.h"
#include "compiler/backend/machine/estimate.h"
#include "compiler/backend/machine/passes.h"
#include "hardware/isa/check.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend::machine {
namespace {

// The clause temporaries hold this many values at no cost in wavefronts.
constexpr u32 kFreeValues = (hw::kGprs - hw::kFirstClauseTemporary) * hw::kChannels;
constexpr u32 kLeastBudget = 32;
constexpr u32 kMaxBudgets = 5;
constexpr u32 kByHeight = 1 << 20;  // an urgency at which everything is urgent

struct Plan {
  Strategy strategy;
  u32 spill_budget = 0;  // none
};

struct Attempt {
  Plan plan;
  hw::Program program;
  compiler::Variant variant;
  double cycles = 0;
  bool held_back = false;
};

class Generator {
 public:
  Generator(const ir::Function& function, const Target& target)
      : target_(target), base_(flatten(function, target.family)) {
    dump_ = target.dump;
    show("flatten", base_);
    reassociate(base_);
    show("reassociate", base_);
    shorten_tests(base_);
    show("shorten_tests", base_);
    legalise(base_);
    show("legalise", base_);
    sink(base_);
    show("sink", base_);
    dump_ = nullptr;
  }

  compiler::Variant run() {
    const u32 peak = Liveness(base_).peak_pressure();
    const u32 capacity = target_.max_gprs * hw::kChannels;
    if (peak <= capacity + kFreeValues) search(peak);
    for (u32 budget = std::min(peak, capacity); !best_;) {
      if (budget <= kLeastSpillBudget) throw InternalError("allocate: spilling does not help");
      budget = std::max(budget * 7 / 8, kLeastSpillBudget);
      consider({{budget + budget / 8}, budget});
    }
    if (target_.dump) {
      dump_ = target_.dump;
      attempt(best_->plan);
    }
    return finish(*best_);
  }

 private:
  void show(std::string_view pass, const Code& code) const {
    if (dump_) dump_(fmt::format("; after {}\n{}", pass, print(code)));
  }

  void search(u32 peak) {
    u32 budget = std::max(peak + kFreeValues / 2, kLeastBudget);
    if (!consider({{budget}})) {
      for (const u32 lower : {peak, peak * 3 / 4}) {
        if (!best_) consider({{lower}});
      }
      return;
    }
    bool held_back = best_->held_back;
    for (u32 tried = 1, worse = 0; held_back && tried < kMaxBudgets && worse < 2; ++tried) {
      budget = budget * 3 / 2;
      const std::optional<bool> result = consider({{budget}});
      if (!result) break;
      held_back = *result;
      if (best_->plan.strategy.budget != budget) ++worse;
    }
    consider({{best_->plan.strategy.budget, kByHeight}});
  }

  // Whether the budget held it back; nothing if it did not fit the registers.
  std::optional<bool> consider(const Plan& plan) {
    std::optional<Attempt> result = attempt(plan);
    if (!result) return std::nullopt;
    const bool held_back = result->held_back;
    const auto rank = [](const Attempt& of) { return std::pair(of.cycles, of.variant.gprs); };
    if (!best_ || rank(*result) < rank(*best_)) best_ = std::move(result);
    return held_back;
  }

  std::optional<Attempt> attempt(const Plan& plan) const {
    Code code = base_;
    Attempt result{.plan = plan};
    if (plan.spill_budget != 0) {
      cluster(code, plan.spill_budget);
      spill(code, plan.spill_budget);
      show("spill", code);
    }
    result.held_back = cluster(code, plan.strategy.budget);
    show("cluster", code);
    gather(code, plan.strategy.budget);
    show("gather", code);
    coalesce(code);
    show("coalesce", code);
    result.held_back |= schedule(code, plan.strategy);
    show("schedule", code);
    if (!allocate(code, target_.max_gprs)) return std::nullopt;
    show("allocate", code);
    result.program = emit(code);
    result.cycles = estimate_cycles(result.program, *code.chip, code.gprs);
    result.variant.gprs = code.gprs;
    result.variant.spills = code.spills;
    result.variant.private_bytes = code.private_bytes;
    return result;
  }

  compiler::Variant finish(const Attempt& attempt) const {
    const hw::Chip& chip = *base_.chip;
    compiler::Variant variant = attempt.variant;
    variant.stack_size = hw::safe_stack_size(chip, attempt.program);
    variant.counts = count(attempt.program);
    variant.uses_return_buffer = std::ranges::any_of(base_.instructions, [](const Instruction& i) {
      const auto* rat = std::get_if<ir::Rat>(&i.operation);
      return rat != nullptr && hw::returns(rat->op);
    });
    if (const auto violation =
            hw::check_program(attempt.program, chip, {variant.gprs, variant.stack_size})) {
      throw InternalError("emit: " + violation->message());
    }
    try {
      variant.code = hw::encode(attempt.program);
    } catch (const std::logic_error& error) {
      throw InternalError(fmt::format("encode: {}", error.what()));
    }
    return variant;
  }

  const Target& target_;
  Code base_;  // after the passes that need no budget
  std::function<void(std::string_view)> dump_;
  std::optional<Attempt> best_;
};

}  // namespace

compiler::Variant generate(const ir::Function& function, const Target& target) {
  return Generator(function, target).run();
}

}  // namespace r600cl::backend::machine
