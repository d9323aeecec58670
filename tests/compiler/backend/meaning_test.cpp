// A random kernel must mean the same after each pass of each variant, and as machine code.
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <gmock/gmock.h>

#include "compiler/abi/preemption.h"
#include "compiler/backend/analysis/divergence.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/pipeline/assume.h"
#include "compiler/backend/pipeline/pipeline.h"
#include "compiler/backend/pipeline/variants.h"
#include "tests/compiler/ir/execute.h"
#include "tests/compiler/ir/interpreter.h"
#include "tests/compiler/ir/random_kernel.h"
#include "tests/compiler/ir/random_launch.h"

namespace r600cl::backend {
namespace {

using Counts = std::map<std::string_view, u32>;

// Counted like passes.
constexpr std::string_view kOftenResumed = "often resumed";
constexpr std::string_view kBoundedByFormula = "bounded by a formula";

// Takes one kernel through the pipeline. Throws where a pass changes its meaning.
class Trial {
 public:
  // Stands in for a faulty pass: it may change the function that a pass has left.
  using Fault = std::function<void(std::string_view pass, ir::Function&)>;

  explicit Trial(u32 seed, std::span<const std::string> skipped = {}, Fault fault = {})
      : random_(seed),
        kernel_(test::random_kernel(seed)),
        options_{.family = ir::contains<ir::WideAlu>(kernel_.body)
                               ? random_.pick({hw::Family::Cypress, hw::Family::Cayman})
                               : random_.pick(
                                     {hw::Family::Cedar, hw::Family::Cypress, hw::Family::Cayman}),
                 .arguments = std::span(&test::signature::kValues, 1),
                 .controls = {.skipped = skipped}},
        fault_(std::move(fault)) {}

  // Counts the passes that changed the kernel.
  void run(Counts& changes) {
    ir::Function prepared = kernel_;
    begin(prepared, false);
    prepare(prepared, options_, observer());

    check_variant(prepared, {"general"});
    const StrideHints hints = check_variant(prepared, {"disjoint", true});
    const auto assumptions = usual_assumptions(prepared, options_, hints);
    if (!assumptions.empty()) check_variant(prepared, {"usual", random_.one_in(2), assumptions});
    for (const std::string_view pass : changed_) ++changes[pass];
  }

 private:
  struct Example {
    test::Launch launch;
    test::Effect expected;
  };

  void begin(const ir::Function& function, bool disjoint) {
    before_ = function;
    is_ordered_ = false;
    examples_.clear();
    for (int i = 0; i < 2; ++i) {
      if (const auto launch = test::signature::random_launch(random_, function, disjoint)) {
        examples_.push_back({*launch, test::interpret(kernel_, *launch)});
      }
    }
  }

  StrideHints check_variant(ir::Function function, const VariantKey& key) {
    assume(function, key.assumptions);
    begin(function, key.disjoint);
    if (examples_.empty()) return {};  // its assumptions are beyond what the kernel can take
    variant_ = key.name;
    if (random_.one_in(4)) exploit_constants(function, options_, key, 512, observer());
    optimise(function, options_, key, observer());
    StrideHints hints = find_stride_hints(function);
    const bool preemptible = random_.one_in(2);
    if (!preemptible && !random_.one_in(4))
      use_indexed_registers(function, options_, key, observer());
    lower(function, options_, key, observer());
    check_code(std::move(function), key, preemptible);
    return hints;
  }

  // The interpreter has no clock, so the last passes are checked as machine code. So is the bound
  // on time, on which the runtime relies.
  void check_code(ir::Function function, const VariantKey& key, bool preemptible) {
    const hw::Chip& chip = hw::chip_of(options_.family);
    finish(function, options_, key, preemptible, [&](const Pass& pass, const ir::Function& after) {
      if (after.body != std::exchange(before_, after).body) changed_.insert(pass.name);
    });
    compiler::Variant code = machine::generate(
        function,
        {.family = options_.family,
         .max_gprs = random_.pick({machine::kMinGprs + ir::indexed_registers(function.body), 60U}),
         .controls = options_.controls});
    describe(function, chip, code);
    check("generate", function, [&](const Example& example) {
      const test::Slicing slicing{compiler::dispatch_control_offset(options_.arguments),
                                  preemptible ? random_.pick({0U, 0U, 500U, 2000U, 20000U}) : 0};
      const test::Execution run = test::execute(code, chip, example.launch, slicing);
      if (run.dispatches > 5) changed_.insert(kOftenResumed);
      const double bound = code.time.wavefront_cycles(run.constants) + slicing.quantum;
      if (std::isfinite(bound) && !code.time.terms.empty()) changed_.insert(kBoundedByFormula);
      // A wavefront that drains the barriers of others takes no time of its own.
      if (static_cast<double>(run.longest_wavefront) > bound &&
          first_divergent_barrier(function) == nullptr)
        throw std::runtime_error("a wavefront runs for longer than its bound");
      return run.slab == example.expected.slab;
    });
  }

  Observer observer() {
    return [this](const Pass& pass, ir::Function after) {
      if (fault_) fault_(pass.name, after);
      const bool orders = pass.name == "order_memory";
      is_ordered_ |= orders;
      if (after.body == before_.body && !orders) return;
      // Some passes only number the values anew.
      if (!changed_.contains(pass.name) && ir::print(after) != ir::print(before_))
        changed_.insert(pass.name);
      check(pass.name, after, [&](const Example& example) {
        const test::Semantics semantics{.is_weakly_ordered = is_ordered_,
                                        .error = random_.pick({-1.0F, 1.0F}),
                                        .is_reversed = random_.one_in(2)};
        return test::interpret(after, example.launch, semantics) == example.expected;
      });
      before_ = std::move(after);
    };
  }

  void check(std::string_view pass, const ir::Function& after,
             const std::function<bool(const Example&)>& is_right) const {
    for (const Example& example : examples_) {
      try {
        if (!is_right(example)) throw std::runtime_error("the result differs");
      } catch (const std::runtime_error& error) {
        throw std::runtime_error(fmt::format(
            "{}: {}\nin the {} variant for {}, with the constants {}\n{}became\n{}", pass,
            error.what(), variant_, hw::chip_of(options_.family).name,
            fmt::join(std::span(example.launch.constants).first(test::signature::End), " "),
            ir::print(before_), ir::print(after)));
      }
    }
  }

  test::RandomSource random_;
  const ir::Function kernel_;
  const Options options_;
  const Fault fault_;
  std::set<std::string_view> changed_;
  // Of the variant in hand.
  std::string_view variant_ = "common";
  std::vector<Example> examples_;
  ir::Function before_;
  bool is_ordered_ = false;
};

Counts check_kernels(u32 first_seed, u32 count, std::span<const std::string> skipped = {}) {
  Counts changes;
  for (u32 seed = first_seed; seed < first_seed + count; ++seed) {
    EXPECT_NO_THROW(Trial(seed, skipped).run(changes)) << "seed " << seed;
  }
  return changes;
}

TEST(Meaning, EveryPassChangesRandomKernelsAndKeepsTheirResults) {
  Counts changes = check_kernels(0, 300);
  for (const Pass& pass : all_passes()) {
    EXPECT_GE(changes[pass.name], 3) << "the random kernels hardly exercise " << pass.name;
    RecordProperty(std::string(pass.name), static_cast<int>(changes[pass.name]));
  }
  EXPECT_GE(changes[kOftenResumed], 30);
  EXPECT_GE(changes[kBoundedByFormula], 30);
}

TEST(LongMeaning, ThousandsOfKernelsKeepTheirResults) { check_kernels(10000, 10000); }

TEST(Meaning, NoOptionalPassIsNeeded) {
  const std::vector<std::string_view> names = skippable_names();
  const std::vector<std::string> all(names.begin(), names.end());
  u32 seed = 1000;
  for (const std::string& name : all) {
    SCOPED_TRACE("without " + name);
    EXPECT_FALSE(check_kernels(seed += 4, 4, std::span(&name, 1)).contains(name));
  }
  check_kernels(2000, 20, all);
}

// What the first kernel to fail says, if `spoil` changes each instruction after that pass.
std::string failure_with(std::string_view faulty_pass, void (*spoil)(ir::Instruction&)) {
  const auto fault = [&](std::string_view pass, ir::Function& function) {
    if (pass == faulty_pass) ir::for_each_instruction(function.body, spoil);
  };
  try {
    Counts changes;
    for (u32 seed = 0; seed < 50; ++seed) Trial(seed, {}, fault).run(changes);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "none";
}

using testing::StartsWith;

TEST(Meaning, AWrongValueIsNoticed) {
  const auto drop_signs = [](ir::Instruction& instruction) {
    if (auto* load = instruction.as<ir::Load>()) load->sign_extend = false;
  };
  EXPECT_THAT(failure_with("merge_loads", drop_signs),
              StartsWith("merge_loads: the result differs"));
}

TEST(Meaning, AMissingWaitIsNoticed) {
  const auto drop_waits = [](ir::Instruction& instruction) {
    if (instruction.is<ir::WaitAck>()) instruction.operation = ir::Fence{};
  };
  EXPECT_THAT(failure_with("order_memory", drop_waits),
              testing::ContainsRegex("^order_memory: a (load|store) does not wait"));
}

TEST(Meaning, AStaleReadIsNoticed) {
  const auto use_caches = [](ir::Instruction& instruction) {
    auto* fetch = instruction.as<ir::Fetch>();
    if (fetch != nullptr && fetch->resource == compiler::kUncachedSlabResource)
      fetch->resource = compiler::kSlabResource;
  };
  EXPECT_THAT(failure_with("lower_memory", use_caches),
              StartsWith("lower_memory: a cached load may be stale"));
}

}  // namespace
}  // namespace r600cl::backend
