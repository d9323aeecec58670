// Code versioning. A launch should not pay for what only other launches need: unusual sizes,
// buffers that overlap, or a work-group so large that it leaves each work-item few registers. So
// those get code of their own, where the code differs at all. Likewise a launch that is proven
// short does without preemption.
#include "compiler/backend/pipeline/variants.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "compiler/abi/preemption.h"
#include "compiler/backend/analysis/divergence.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/pipeline/assume.h"
#include "compiler/backend/pipeline/pipeline.h"
#include "compiler/backend/pipeline/time_bound.h"

namespace r600cl::backend {
namespace {

using compiler::Variant;

// What the wavefronts of one work-group may take of a SIMD's registers.
constexpr u32 kGprsPerWorkGroup = 240;

constexpr u32 kUsualWorkGroup = 64;
// In instructions. Beside more than these, preemption costs next to nothing at run time, and
// leaving it out is not worth the build time of a second translation.
constexpr size_t kLargestToBuildTwice = 3000;
// Such code gets a variant for usual launches only if that spares this share of its work.
constexpr double kLeastGain = 0.01;
// And beyond this size, finding that out takes too long.
constexpr size_t kLargestToTryUsual = 20'000;
// Beyond this one, each variant takes seconds, and there is only the one that serves all launches.
constexpr size_t kLargestToVary = 60'000;

constexpr std::string_view kUsual = "usual";
constexpr std::string_view kDisjoint = "disjoint";
constexpr std::string_view kGeneral = "general";

u32 max_gprs_for(const hw::Chip& chip, u32 work_group_size) {
  return std::min(kGprsPerWorkGroup / chip.budget_waves(work_group_size), hw::kMaxGprs);
}

Variant generate(const ir::Function& function, const Options& options, std::string_view name,
                 u32 work_group_size) {
  const hw::Chip& chip = hw::chip_of(options.family);
  Variant variant = machine::generate(
      function,
      {.family = options.family,
       .max_gprs = max_gprs_for(chip, work_group_size),
       .controls = options.controls,
       .heading = fmt::format("{}, {}{} for groups of {}", function.name, name,
                              function.is_preemptible ? " and preemptible" : "", work_group_size)});
  const u32 waves = std::min(kGprsPerWorkGroup / variant.gprs,
                             chip.stack_entries / std::max(variant.stack_size, 1U));
  variant.max_work_group_size = std::min(waves * chip.budget_lanes(), compiler::kMaxWorkGroupSize);
  if (variant.max_work_group_size < work_group_size)
    throw InternalError("the code does not fit a work-group");
  describe(function, chip, variant);
  return variant;
}

// A checkpoint saves values but no indexed registers, so preemptible code keeps arrays in memory.
void finish(Specialisation& source, const Options& options, bool preemptible) {
  finish(source.function, options, source.key, preemptible);
  if (preemptible) source.indexed.reset();
  if (source.indexed) finish(*source.indexed, options, source.key, false);
}

// The code, and the function that it is made from: the one with indexed registers, unless they
// leave work-groups of this size too few others.
std::pair<const ir::Function&, Variant> generate(const Specialisation& source,
                                                 const Options& options, u32 work_group_size) {
  if (source.indexed && ir::indexed_registers(source.indexed->body) + machine::kMinGprs <=
                            max_gprs_for(hw::chip_of(options.family), work_group_size)) {
    Variant code = generate(*source.indexed, options, source.key.name, work_group_size);
    if (code.spills == 0) return {*source.indexed, std::move(code)};
  }
  return {source.function, generate(source.function, options, source.key.name, work_group_size)};
}

size_t size_of(const ir::Function& function) { return ir::size_of(function.body); }

bool may_vary(const ir::Function& prepared) { return size_of(prepared) <= kLargestToVary; }

// Adds code for work-groups of `size`, and for larger ones until the largest is served. Large code
// leaves those to the general variant.
void add_sizes(std::vector<Variant>& variants, Specialisation source, const Options& options,
               u32 size, bool preemptible) {
  const bool has_one_size =
      source.key.name != kGeneral && size_of(source.function) > kLargestToTryUsual;
  finish(source, options, preemptible);
  while (true) {
    Variant& variant = variants.emplace_back(
        generate(source, options, std::min(size, options.max_work_group_size)).second);
    variant.assumes_disjoint_buffers = source.key.disjoint;
    variant.assumptions = source.key.assumptions;
    if (has_one_size || variant.max_work_group_size >= options.max_work_group_size) return;
    size = std::bit_ceil(variant.max_work_group_size + 1);
  }
}

// Instructions, each counted as often as the loops around it might repeat.
double work_of(const ir::Region& region) {
  constexpr double kIterations = 16;
  double work = 0;
  for (const ir::Node& node : region) {
    if (const auto* block = std::get_if<ir::Block>(&node)) work += block->instructions.size();
    ir::for_each_child(node, [&](const ir::Region& child) {
      work += work_of(child) * (std::holds_alternative<ir::Loop>(node) ? kIterations : 1);
    });
  }
  return work;
}

// More work counts too: it comes of unrolling.
bool gains_little(const ir::Function& special, const ir::Function& general) {
  return size_of(general) > kLargestToBuildTwice &&
         std::abs(work_of(special.body) / work_of(general.body) - 1) < kLeastGain;
}

// Adds the variants of all[index]: code that is bounded in time, preemptible code, or both.
void add_variants(std::vector<Variant>& variants, std::span<const Specialisation> all, size_t index,
                  const Options& options, u32 usual_size) {
  const ir::Function& function = all[index].function;
  const bool is_first = index == 0;
  const bool is_last = index + 1 == all.size();
  // Buffers seldom overlap, so code that serves only such launches is built for one size.
  const bool is_rare = is_last && !is_first && all[index - 1].key.disjoint;
  const u32 least_size = is_rare ? options.max_work_group_size : usual_size;

  const bool is_long = std::ranges::any_of(function.body, ir::has_long_loop);
  const bool is_bounded =
      !is_long || (can_be_bounded(function) && size_of(function) <= kLargestToBuildTwice);
  if (is_bounded) add_sizes(variants, all[index], options, least_size, false);
  // Preemptible code also serves where a drain finds no room in local memory.
  const bool needs_preemption = is_long ? !is_bounded || is_first || is_last
                                        : is_last && first_divergent_barrier(function) != nullptr;
  if (needs_preemption) add_sizes(variants, all[index], options, least_size, true);
}

// Whether a fetch is invariant only tells the scheduler that it may pass stores. A fetch that could
// gain by that differs in more: it is uncached in the other. Formulas for the trip count do not
// show in code.
bool are_alike(ir::Region a, ir::Region b) {
  for (ir::Region* body : {&a, &b}) {
    ir::for_each_instruction(*body, [](ir::Instruction& instruction) {
      if (auto* fetch = instruction.as<ir::Fetch>()) fetch->invariant = false;
    });
    ir::for_each_node(*body, [](ir::Node& node) {
      if (auto* loop = std::get_if<ir::Loop>(&node)) loop->counted.reset();
    });
  }
  return a == b;
}

// Each key assumes more than the one before, and is kept only if that changes the code. The result
// has the most special first.
std::vector<Specialisation> specialise(const ir::Function& prepared, const Options& options) {
  const auto optimised = [&](VariantKey key) {
    Specialisation result{std::move(key), prepared};
    optimise(result.function, options, result.key);
    return result;
  };
  std::vector<Specialisation> kept;
  const auto lower_and_keep = [&](Specialisation next) {
    next = lowered(std::move(next.key), std::move(next.function), options);
    if (kept.empty() || !are_alike(next.function.body, kept.front().function.body))
      kept.insert(kept.begin(), std::move(next));
  };

  Specialisation latest = optimised({.name = kGeneral});
  if (!options.controls.skips(kDisjoint) && may_vary(prepared)) {
    lower_and_keep(std::move(latest));
    latest = optimised({.name = kDisjoint, .disjoint = true});
  }
  const StrideHints hints = find_stride_hints(latest.function);
  lower_and_keep(std::move(latest));

  if (size_of(kept.front().function) > kLargestToTryUsual) return kept;
  const VariantKey usual{.name = kUsual,
                         .disjoint = kept.front().key.disjoint,
                         .assumptions = usual_assumptions(prepared, options, hints)};
  if (usual.assumptions.empty() || options.controls.skips(kUsual)) return kept;
  const size_t others = kept.size();
  lower_and_keep(optimised(usual));
  if (kept.size() > others && gains_little(kept[0].function, kept[1].function))
    kept.erase(kept.begin());
  return kept;
}

compiler::Uniform for_host(const ir::Uniform& from) {
  const ir::Alu& alu = *from.instruction.as<ir::Alu>();
  compiler::Uniform uniform{.result = from.dword, .op = alu.op, .clamp = alu.clamp};
  std::ranges::transform(from.instruction.operands, uniform.operands.begin(), [](ir::Operand o) {
    return compiler::Uniform::Operand{o.bits, o.is_literal(), o.abs, o.neg};
  });
  return uniform;
}

}  // namespace

void describe(const ir::Function& function, const hw::Chip& chip, Variant& variant) {
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    const auto* fetch = instruction.as<ir::Fetch>();
    variant.uses_uncached_view |=
        fetch != nullptr && fetch->resource == compiler::kUncachedSlabResource;
  });
  if (function.saved_bytes > compiler::kMaxSavedBytes)
    throw Unsupported("too many values are live across its loops");
  variant.time = bound_time(function, variant.code, chip);
  variant.tables = function.tables;
  for (const ir::Uniform& uniform : function.uniforms)
    variant.uniforms.push_back(for_host(uniform));
  variant.is_preemptible = function.is_preemptible;
  variant.saves_local_memory = function.saves_local_memory;
  variant.has_local_marks = function.has_local_marks;
  variant.saved_bytes = function.saved_bytes;
}

Specialisation lowered(VariantKey key, ir::Function function, const Options& options) {
  Specialisation result{std::move(key), std::move(function)};
  if (!result.function.private_arrays.empty()) {
    ir::Function indexed = result.function;
    use_indexed_registers(indexed, options, result.key);
    if (ir::contains<ir::Indexed>(indexed.body))
      lower(result.indexed.emplace(std::move(indexed)), options, result.key);
  }
  lower(result.function, options, result.key);
  return result;
}

std::vector<Variant> make_variants(const ir::Function& prepared, const Options& options) {
  const std::vector<Specialisation> all = specialise(prepared, options);
  const u32 least_size = may_vary(prepared) ? kUsualWorkGroup : options.max_work_group_size;
  std::vector<Variant> variants;
  for (size_t index = 0; index < all.size(); ++index)
    add_variants(variants, all, index, options, least_size);
  return variants;
}

std::vector<Variant> variants_of(const Specialisation& source, const Options& options) {
  std::vector<Variant> variants;
  add_variants(variants, {&source, 1}, 0, options, options.max_work_group_size);
  return variants;
}

std::pair<ir::Function, Variant> generate_plain(Specialisation source, const Options& options) {
  finish(source, options, false);
  return generate(source, options, options.max_work_group_size);
}

Specialisation specialisation_for(const ir::Function& prepared, const Options& options,
                                  bool disjoint, std::span<const u32> parameters) {
  std::vector<Specialisation> all = specialise(prepared, options);
  return *std::ranges::find_if(all, [&](const Specialisation& one) {
    const Variant like{.assumes_disjoint_buffers = one.key.disjoint,
                       .assumptions = one.key.assumptions};
    return like.serves(0, disjoint, parameters);
  });
}

std::vector<std::string_view> skippable_names() {
  std::vector<std::string_view> names{kUsual, kDisjoint};
  const auto add = [&](const auto& passes) {
    for (const auto& pass : passes) {
      if (pass.optional) names.push_back(pass.name);
    }
  };
  add(all_passes());
  add(machine::all_passes());
  return names;
}

std::vector<std::string_view> listable_names() {
  std::vector<std::string_view> names{"import"};
  for (const Pass& pass : all_passes()) names.push_back(pass.name);
  for (const machine::Pass& pass : machine::all_passes()) names.push_back(pass.name);
  return names;
}

}  // namespace r600cl::backend
