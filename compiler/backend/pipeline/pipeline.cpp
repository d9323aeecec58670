#include "compiler/backend/pipeline/pipeline.h"

#include <fmt/format.h>

#include "compiler/abi/preemption.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/pipeline/assume.h"
#include "compiler/backend/preempt/passes.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend {
namespace {

template <void (*Run)(ir::Function&)>
void plain(ir::Function& function, PassContext& /*context*/) {
  Run(function);
}

template <void (*Run)(ir::Function&, const hw::Chip&)>
void for_chip(ir::Function& function, PassContext& context) {
  Run(function, context.chip);
}

constexpr bool kOptional = true;

// A row only names a pass. The functions at the end of this file say when it runs.
constexpr auto kPasses = std::to_array<Pass>({
    {"simplify", plain<simplify>, kOptional},
    {"remove_dead_code", plain<remove_dead_code>},
    {"extend_loads", plain<extend_loads>, kOptional},
    {"promote_arrays", [](ir::Function& f, PassContext&) { promote_arrays(f); }, kOptional},
    {"fold_offsets", plain<fold_offsets>, kOptional},
    {"resolve_aliasing", [](ir::Function& f, PassContext& c) { resolve_aliasing(f, c.disjoint); }},
    {"bound_loops", plain<bound_loops>, kOptional},
    {"expand_arithmetic", for_chip<expand_arithmetic>},
    {"promote_tables", plain<promote_tables>, kOptional},
    {"convert_ifs", plain<convert_ifs>, kOptional},
    {"speculate_loads", plain<speculate_loads>, kOptional},
    {"hoist_invariants", plain<hoist_invariants>, kOptional},
    {"sink_stores", plain<sink_stores>, kOptional},
    {"reduce_strength", plain<reduce_strength>, kOptional},
    {"unroll_fully", [](ir::Function& f, PassContext& c) { unroll_fully(f, c.max_unrolled); },
     kOptional},
    {"unroll_loops", plain<unroll_loops>, kOptional},
    {"unroll_speculatively", plain<unroll_speculatively>, kOptional},
    {"delay_stores", plain<delay_stores>, kOptional},
    {"widen_loads", plain<widen_loads>, kOptional},
    {"merge_loads", plain<merge_loads>, kOptional},
    {"index_arrays", plain<index_arrays>, kOptional},
    {"order_memory", plain<order_memory>},
    {"pair_stores", plain<pair_stores>, kOptional},
    {"interleave_waits", plain<interleave_waits>},
    {"limit_nesting",
     [](ir::Function& f, PassContext& c) { limit_nesting(f, c.chip, c.stack_size); }},
    {"lower_memory", [](ir::Function& f, PassContext& c) { lower_memory(f, c.chip, c.disjoint); }},
    {"combine_logic", plain<combine_logic>, kOptional},
    {"combine_integers", for_chip<combine_integers>, kOptional},
    {"combine_floats", plain<combine_floats>, kOptional},
    {"precompute_uniforms",
     [](ir::Function& f, PassContext& c) {
       precompute_uniforms(f, c.chip, c.control + compiler::kControlDwords,
                           c.is_shared ? Precomputed::Approximate : Precomputed::Exact);
     },
     kOptional},
    {"find_short_loops", plain<find_short_loops>, kOptional},
    {"drain_barriers", [](ir::Function& f, PassContext& c) { drain_barriers(f, c.control); }},
    {"place_votes", plain<place_votes>},
    {"make_resumable",
     [](ir::Function& f, PassContext& c) { make_resumable(f, c.chip, c.control); }},
});

PassContext context_for(const Options& options, bool disjoint) {
  const hw::Chip& chip = hw::chip_of(options.family);
  const u32 stack_size = chip.stack_entries / chip.budget_waves(options.max_work_group_size);
  return {.chip = chip,
          .stack_size = std::min(stack_size, hw::kMaxStackSize),
          .disjoint = disjoint,
          .control = compiler::dispatch_control_offset(options.arguments) / 4};
}

class Runner {
 public:
  Runner(ir::Function& function, const Options& options, const VariantKey& key,
         const Observer& observer)
      : function_(function),
        controls_(options.controls),
        variant_(key.name),
        observer_(observer),
        context_(context_for(options, key.disjoint)) {}

  void operator()(std::string_view name, ir::Level level = ir::Level::Abstract) {
    const Pass& pass = pass_named(name);
    if (pass.optional && controls_.skips(name)) return;
    function_.origin = {};
    pass.run(function_, context_);
    check(name, level);
    if (observer_) observer_(pass, function_);
  }

  PassContext& context() { return context_; }

  // A pass that leaves something to simplify has made new values. After one that only changes
  // instructions in place, simplify may be skipped here.
  void tidy() {
    if (function_.value_count != tidy_count_) (*this)("simplify");
    (*this)("remove_dead_code");
    tidy_count_ = function_.value_count;
  }

  void check(std::string_view pass, ir::Level level = ir::Level::Abstract) const {
    if (controls_.lists(pass)) {
      controls_.dump(fmt::format("; {}, {}, after {}\n{}", function_.name, variant_, pass,
                                 ir::print(function_)));
    }
    if (controls_.validates_each_pass(function_.value_count)) validate(pass, level);
  }

  void validate(std::string_view after, ir::Level level) const {
    if (const auto problem = ir::validate(function_, level)) {
      throw InternalError(fmt::format("{}: {}", after, *problem));
    }
  }

 private:
  ir::Function& function_;
  const Controls& controls_;
  std::string_view variant_;
  const Observer& observer_;
  PassContext context_;
  std::optional<u32> tidy_count_;
};

}  // namespace

std::span<const Pass> all_passes() { return kPasses; }

const Pass& pass_named(std::string_view name) {
  const auto* pass = std::ranges::find(kPasses, name, &Pass::name);
  if (pass == kPasses.end()) throw InternalError(fmt::format("there is no pass '{}'", name));
  return *pass;
}

void prepare(ir::Function& function, const Options& options, const Observer& observer) {
  Runner run(function, options, {.name = "all variants"}, observer);
  for (const compiler::Argument& argument : options.arguments) {
    if (argument.kind != compiler::ArgumentKind::Local) continue;
    function.assumptions[argument.offset / 4] = {.alignment = argument.alignment};
  }
  run.check("import");
  run.tidy();
  run("extend_loads");
  run("promote_arrays");
  run.tidy();
  run.context().is_shared = true;
  run("precompute_uniforms");
  run("fold_offsets");
  run.tidy();
}

void exploit_constants(ir::Function& function, const Options& options, const VariantKey& key,
                       size_t max_unrolled, const Observer& observer) {
  // Unrolling an outer loop can fix the trip count of an inner one.
  constexpr int kRounds = 2;
  Runner run(function, options, key, observer);
  run.context().max_unrolled = max_unrolled;
  run("resolve_aliasing");
  run.tidy();
  for (int round = 0; round < kRounds && has_loop(function.body); ++round) {
    run("hoist_invariants");
    run("unroll_fully");
    run.tidy();
  }
  run("fold_offsets");
  run.tidy();
  run("promote_arrays");
  run("sink_stores");
  run.tidy();
}

void tidy_up(ir::Function& function, const Options& options, const VariantKey& key,
             std::string_view step) {
  const Observer nobody;
  Runner run(function, options, key, nobody);
  run.check(step);
  run.tidy();
}

void optimise(ir::Function& function, const Options& options, const VariantKey& key,
              const Observer& observer) {
  Runner run(function, options, key, observer);
  assume(function, key.assumptions);
  run("resolve_aliasing");
  run("bound_loops");
  run("expand_arithmetic");
  run.tidy();
  run("fold_offsets");
  run("promote_tables");
  run.tidy();
  run("convert_ifs");
  run("speculate_loads");
  run.tidy();

  if (has_loop(function.body)) {
    run("hoist_invariants");
    run("sink_stores");
    run("reduce_strength");
    run.tidy();
    run("unroll_loops");
    run("unroll_speculatively");
    run.tidy();
    run("fold_offsets");
    run("promote_tables");
    run.tidy();
  }

  run("delay_stores");
  run("widen_loads");
  run("merge_loads");
}

void use_indexed_registers(ir::Function& function, const Options& options, const VariantKey& key,
                           const Observer& observer) {
  Runner(function, options, key, observer)("index_arrays");
}

void lower(ir::Function& function, const Options& options, const VariantKey& key,
           const Observer& observer) {
  Runner run(function, options, key, observer);
  run("order_memory");
  run("pair_stores");
  run("interleave_waits");
  run("limit_nesting");
  run("lower_memory");
  run("simplify");
  run("remove_dead_code");

  run("combine_logic");
  run("remove_dead_code");
  run("combine_integers");
  run("combine_floats");
  run("remove_dead_code", ir::Level::Hardware);
  run("precompute_uniforms", ir::Level::Hardware);
  run("remove_dead_code", ir::Level::Hardware);
  run("find_short_loops", ir::Level::Hardware);
}

void finish(ir::Function& function, const Options& options, const VariantKey& key, bool preemptible,
            const Observer& observer) {
  Runner run(function, options, key, observer);
  if (preemptible) {
    if (ir::contains<ir::Indexed>(function.body))
      throw InternalError("preemptible code cannot save indexed registers");
    run("place_votes");
    run("make_resumable");
    run("remove_dead_code", ir::Level::Hardware);
  } else {
    run("drain_barriers", ir::Level::Hardware);
  }
  if (!options.controls.validates_each_pass(function.value_count))
    run.validate("up to the machine's passes", ir::Level::Hardware);
}

}  // namespace r600cl::backend
