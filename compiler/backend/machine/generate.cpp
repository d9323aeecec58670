// Runs the passes. More registers buy fuller ALU groups and fewer fetch clauses, but lower the
// occupancy. So the later passes run with a few register budgets, and an estimate of cycles picks
// among the results.
#include "compiler/backend/machine/generate.h"

#include <algorithm>
#include <optional>

#include <fmt/format.h>

#include "compiler/backend/error.h"
#include "compiler/backend/machine/code/liveness.h"
#include "compiler/backend/machine/estimate.h"
#include "compiler/backend/machine/line_table.h"
#include "compiler/backend/machine/passes.h"
#include "hardware/isa/check.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend::machine {
namespace {

// The clause temporaries hold this many values at no cost in occupancy.
constexpr u32 kFreeValues = (hw::kGprs - hw::kFirstClauseTemporary) * hw::kChannels;
constexpr u32 kLeastBudget = 32;
constexpr u32 kMaxBudgets = 5;
constexpr u32 kByHeight = 1 << 20;  // an urgency at which everything is urgent
// The instructions to schedule in search of a better plan, once one fits. Large code gains little
// from the search, as it has work enough to fill its ALU groups.
constexpr u32 kSearchWork = 24'000;
// Channels fill unevenly, and stores take x alone, so the registers hold fewer than four values
// each.
constexpr u32 kLikelyValuesPerGpr = 3;
// What the stores and reloads of spills take of that.
constexpr u32 kSpillValues = 30;

struct Plan {
  Strategy strategy;
  u32 spill_budget = 0;  // none
};

}  // namespace

// One run of the passes.
struct Attempt {
  const ir::Function* function = nullptr;
  const Target* target = nullptr;
  Plan plan;
  Code code;
  bool held_back = false;  // by the budget
  bool fits = true;        // in the registers
};

namespace {

template <void (*Run)(Code&)>
void plain(Attempt& attempt) {
  Run(attempt.code);
}

constexpr bool kOptional = true;

constexpr auto kPasses = std::to_array<Pass>({
    {"flatten", [](Attempt& a) { a.code = flatten(*a.function, a.target->family); }, Stage::Flat},
    {"pair_local_reads", plain<pair_local_reads>, Stage::Flat, kOptional},
    {"reassociate", plain<reassociate>, Stage::Flat, kOptional},
    {"fuse_conditions", plain<fuse_conditions>, Stage::Flat, kOptional},
    {"legalise", plain<legalise>, Stage::Legal},
    {"sink", plain<sink>, Stage::Legal, kOptional},
    {"spill", [](Attempt& a) { spill(a.code, a.plan.spill_budget); }, Stage::Legal},
    {"cluster", [](Attempt& a) { a.held_back = cluster(a.code, a.plan.strategy.budget); },
     Stage::Legal, kOptional},
    {"collect_vectors",
     [](Attempt& a) {
       collect_vectors(a.code, std::min(a.plan.strategy.budget, a.plan.strategy.channel_budget));
     },
     Stage::Collected},
    {"coalesce", plain<coalesce>, Stage::Collected, kOptional},
    {"invert_loop_tests", plain<invert_loop_tests>, Stage::Collected, kOptional},
    {"schedule", [](Attempt& a) { a.held_back |= schedule(a.code, a.plan.strategy); },
     Stage::Scheduled},
    {"allocate", [](Attempt& a) { a.fits = allocate(a.code, a.target->max_gprs); },
     Stage::Allocated},
});

struct Candidate {
  Plan plan;
  hw::Program program;
  compiler::Variant variant;
  double estimated_cycles = 0;
  bool held_back = false;
};

class Generator {
 public:
  Generator(const ir::Function& function, const Target& target)
      : target_(target), base_{.function = &function, .target = &target} {
    run_passes(base_, {"flatten", "pair_local_reads", "reassociate", "fuse_conditions", "legalise",
                       "sink"});
    is_listing_ = false;
  }

  compiler::Variant run() {
    const u32 peak = Liveness(base_.code).peak_pressure();
    const u32 gprs = target_.max_gprs - base_.code.indexed_registers;
    const u32 capacity = is_large() ? gprs * kLikelyValuesPerGpr : gprs * hw::kChannels;
    if (peak <= capacity + (is_large() ? gprs / 4 : kFreeValues)) search(peak);
    // The larger the code, the larger the steps by which its budget comes down.
    u32 budget = std::min(peak, is_large() ? capacity - kSpillValues : capacity);
    for (u32 eighths = 7; !best_;) {
      if (budget <= kLeastSpillBudget) throw InternalError("allocate: spilling does not help");
      budget = std::max(budget * eighths / 8, kLeastSpillBudget);
      if (!may_search() && eighths > 4) --eighths;
      consider_spilling(budget);
    }
    if (target_.controls.dump) {
      is_listing_ = true;
      attempt(best_->plan);
    }
    return finish(*best_);
  }

 private:
  void run_passes(Attempt& attempt, std::initializer_list<std::string_view> names) const {
    const Controls& controls = target_.controls;
    for (const std::string_view name : names) {
      const Pass& pass =
          kPasses.at(std::ranges::find(kPasses, name, &Pass::name) - kPasses.begin());
      if (pass.optional && controls.skips(name)) continue;
      pass.run(attempt);
      if (!attempt.fits) return;
      complete_origins(attempt.code);
      if (is_listing_ && controls.lists(name)) {
        controls.dump(
            fmt::format("; {}, after {}\n{}", target_.heading, name, print(attempt.code)));
      }
      const bool checks_each = controls.validates_each_pass(attempt.code.size());
      if (!checks_each && pass.leaves != Stage::Allocated) continue;
      if (const auto problem = validate(attempt.code, pass.leaves)) {
        throw InternalError(fmt::format("{}{}: {}", checks_each ? "" : "up to ", name, *problem));
      }
    }
  }

  // Such code cannot afford attempts that are likely to fail.
  bool is_large() const { return base_.code.size() > kSearchWork; }

  void search(u32 peak) {
    u32 budget = std::max(peak + kFreeValues / 2, kLeastBudget);
    if (!consider({.strategy = {.budget = budget}})) {
      for (const u32 lower : {peak, peak * 3 / 4}) {
        if (!best_ && !is_large()) consider({.strategy = {.budget = lower}});
      }
      return;
    }
    bool held_back = best_->held_back;
    for (u32 tried = 1, worse = 0; held_back && tried < kMaxBudgets && worse < 2; ++tried) {
      if (!may_search()) return;
      budget = budget * 3 / 2;
      const std::optional<bool> result = consider({.strategy = {.budget = budget}});
      if (!result) break;
      held_back = *result;
      if (best_->plan.strategy.budget != budget) ++worse;
    }
    if (may_search())
      consider({.strategy = {.budget = best_->plan.strategy.budget, .urgency = kByHeight}});
  }

  void consider_spilling(u32 budget) {
    consider({.strategy = {.budget = budget + budget / 8, .channel_budget = budget / 3},
              .spill_budget = budget});
  }

  // Accounts for one more attempt, and tells whether it is affordable.
  bool may_search() { return (search_work_ += base_.code.size()) <= kSearchWork; }

  // Whether the budget held it back; nothing if it did not fit the registers.
  std::optional<bool> consider(const Plan& plan) {
    std::optional<Candidate> result = attempt(plan);
    if (!result) return std::nullopt;
    const bool held_back = result->held_back;
    const auto rank = [](const Candidate& of) {
      return std::pair(of.estimated_cycles, of.variant.gprs);
    };
    if (!best_ || rank(*result) < rank(*best_)) best_ = std::move(result);
    return held_back;
  }

  std::optional<Candidate> attempt(const Plan& plan) const {
    Attempt state = base_;
    if (plan.spill_budget != 0) {
      state.plan = {.strategy = {.budget = plan.spill_budget}, .spill_budget = plan.spill_budget};
      run_passes(state, {"cluster", "spill"});
    }
    state.plan = plan;
    run_passes(state, {"cluster", "collect_vectors", "coalesce", "invert_loop_tests", "schedule",
                       "allocate"});
    if (!state.fits) return std::nullopt;
    const Code& code = state.code;
    Candidate result{.plan = plan, .held_back = state.held_back};
    EmittedLines lines;
    result.program = emit(code, code.has_lines ? &lines : nullptr);
    if (code.has_lines) result.variant.lines = line_table(result.program, lines);
    result.estimated_cycles = estimate_cycles(result.program, *code.chip, code.gprs);
    result.variant.gprs = code.gprs;
    result.variant.spills = code.spills;
    result.variant.private_bytes = code.private_bytes;
    return result;
  }

  compiler::Variant finish(const Candidate& attempt) const {
    const hw::Chip& chip = *base_.code.chip;
    compiler::Variant variant = attempt.variant;
    variant.stack_size = hw::safe_stack_size(chip, attempt.program);
    variant.counts = count(attempt.program);
    variant.uses_return_buffer =
        std::ranges::any_of(base_.code.instructions, [](const Instruction& i) {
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
  Attempt base_;            // after the passes that need no budget
  bool is_listing_ = true;  // only the plan that wins is listed
  std::optional<Candidate> best_;
  u64 search_work_ = 0;
};

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

compiler::Variant generate(const ir::Function& function, const Target& target) {
  return Generator(function, target).run();
}

}  // namespace r600cl::backend::machine
