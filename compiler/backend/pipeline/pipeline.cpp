#include "compiler/backend/pipeline/pipeline.h"

#include <fmt/format.h>

#include "compiler/backend/error.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/optimise/passes.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend {
namespace {

class Runner {
 public:
  Runner(ir::Function& function, const Options& options) : function_(function), options_(options) {}

  template <typename Pass, typename... Arguments>
  void operator()(std::string_view name, Pass pass, const Arguments&... arguments) const {
    pass(function_, arguments...);
    check(name);
  }

  // A pass that leaves something to simplify has made new values.
  void tidy() {
    if (function_.value_count != tidy_count_) (*this)("simplify", simplify);
    (*this)("remove_dead_code", remove_dead_code);
    tidy_count_ = function_.value_count;
  }

  void check(std::string_view pass, ir::Level level = ir::Level::Abstract) const {
    if (options_.dump)
      options_.dump(fmt::format("; {}, after {}\n{}", function_.name, pass, ir::print(function_)));
    if (const auto problem = ir::validate(function_, level)) {
      throw InternalError(fmt::format("{}: {}", pass, *problem));
    }
  }

 private:
  ir::Function& function_;
  const Options& options_;
  std::optional<u32> tidy_count_;
};

bool has_loop(const ir::Function& function) {
  bool found = false;
  ir::for_each_node(function.body,
                    [&](const ir::Node& node) { found |= std::holds_alternative<ir::Loop>(node); });
  return found;
}

}  // namespace

void prepare(ir::Function& function, const Options& options) {
  Runner run(function, options);
  for (const compiler::Argument& argument : options.arguments) {
    if (argument.kind != compiler::ArgumentKind::Local) continue;
    function.assumptions[argument.offset / 4] = {.alignment = argument.alignment};
  }
  run.check("import");
  run.tidy();
  run("extend_loads", extend_loads);
  run("promote_arrays", promote_arrays, 0);
  run.tidy();
  run("fold_offsets", fold_offsets);
  run.tidy();
}

Wishes specialise(ir::Function& function, const Options& options, bool disjoint) {
  const hw::Chip& chip = hw::chip_of(options.family);
  Runner run(function, options);
  run("resolve_aliasing", resolve_aliasing, disjoint);
  run("bound_loops", bound_loops);
  run("expand_arithmetic", expand_arithmetic, chip);
  run.tidy();
  run("fold_offsets", fold_offsets);
  run.tidy();
  run("convert_ifs", convert_ifs);
  run("speculate_loads", speculate_loads);
  run.tidy();

  if (has_loop(function)) {
    run("hoist_invariants", hoist_invariants);
    run("sink_stores", sink_stores);
    run("reduce_strength", reduce_strength);
    run.tidy();
    run("unroll_loops", unroll_loops);
    run("repeat_trips", repeat_trips);
    run.tidy();
    run("fold_offsets", fold_offsets);
    run.tidy();
  }

  run("delay_stores", delay_stores);
  run("merge_loads", merge_loads);
  Wishes wishes = order_memory(function);
  run.check("order_memory");
  run("pair_stores", pair_stores);
  const u32 stack_size = chip.stack_entries / chip.budget_waves(options.max_group_size);
  run("limit_nesting", limit_nesting, chip, std::min(stack_size, hw::kMaxStackSize));
  run("lower_memory", lower_memory, chip, disjoint);
  run("simplify", simplify);
  run("remove_dead_code", remove_dead_code);

  run("combine_logic", combine_logic);
  run("remove_dead_code", remove_dead_code);
  run("combine_integers", combine_integers, chip);
  run("combine_floats", combine_floats);
  run("wrap_long_loops", wrap_long_loops);
  remove_dead_code(function);
  run.check("remove_dead_code", ir::Level::Hardware);
  return wishes;
}

}  // namespace r600cl::backend
