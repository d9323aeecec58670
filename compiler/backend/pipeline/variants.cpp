// A launch should not pay for what only other launches need: unusual sizes, buffers that overlap,
// or a group so large that it leaves each work-item few registers. So those get code of their own,
// where the code differs at all.
#include "compiler/backend/pipeline/variants.h"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/backend/error.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/pipeline/assume.h"
#include "compiler/backend/pipeline/pipeline.h"

namespace r600cl::backend {
namespace {

using compiler::Variant;

// What the wavefronts of one group may take of a SIMD's registers.
constexpr u32 kGprsPerGroup = 240;

constexpr std::string_view kUsual = "usual";
constexpr std::string_view kDisjoint = "disjoint";
constexpr std::string_view kGeneral = "general";

Variant generate(const ir::Function& function, const Options& options, std::string_view name,
                 u32 group_size) {
  const hw::Chip& chip = hw::chip_of(options.family);
  const u32 max_gprs = std::min(kGprsPerGroup / chip.budget_waves(group_size), machine::kMaxGprs);
  Variant variant = machine::generate(
      function,
      {.family = options.family,
       .max_gprs = max_gprs,
       .controls = options.controls,
       .heading = fmt::format("{}, {} for groups of {}", function.name, name, group_size)});
  const u32 waves =
      std::min(kGprsPerGroup / variant.gprs, chip.stack_entries / std::max(variant.stack_size, 1U));
  variant.max_group_size = std::min(waves * chip.budget_lanes(), compiler::kMaxGroupSize);
  if (variant.max_group_size < group_size)
    throw InternalError("the code does not fit a work-group");
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    const auto* fetch = instruction.as<ir::Fetch>();
    variant.uses_uncached_view |=
        fetch != nullptr && fetch->resource == compiler::kUncachedSlabResource;
  });
  return variant;
}

// For groups of any size, each twice as large as the one before.
std::vector<Variant> generate_all(const ir::Function& function, const Options& options,
                                  std::string_view name) {
  constexpr u32 kUsualGroup = 64;
  std::vector<Variant> variants{
      generate(function, options, name, std::min(kUsualGroup, options.max_group_size))};
  while (variants.back().max_group_size < options.max_group_size) {
    const u32 next = std::bit_ceil(variants.back().max_group_size + 1);
    variants.push_back(generate(function, options, name, std::min(next, options.max_group_size)));
  }
  return variants;
}

// Whether a fetch is invariant only tells the scheduler that it may pass stores. A fetch that could
// gain by that differs in more: it is uncached in the other.
bool are_alike(ir::Region a, ir::Region b) {
  for (ir::Region* body : {&a, &b}) {
    ir::for_each_instruction(*body, [](ir::Instruction& instruction) {
      if (auto* fetch = instruction.as<ir::Fetch>()) fetch->invariant = false;
    });
  }
  return a == b;
}

}  // namespace

std::vector<Variant> make_variants(ir::Function function, const Options& options) {
  prepare(function, options);
  ir::Function usual = function;
  ir::Function disjoint = function;
  Wishes wishes = specialise(function, options, {kGeneral});
  if (options.controls.skips(kDisjoint)) {
    disjoint = function;
  } else {
    wishes = specialise(disjoint, options, {kDisjoint, true});
  }
  const bool cares_for_overlap = !are_alike(function.body, disjoint.body);

  std::vector<Variant> variants;
  const std::vector<compiler::ParameterLimit> limits = assume_usual_launch(usual, options, wishes);
  if (!limits.empty() && !options.controls.skips(kUsual)) {
    specialise(usual, options, {kUsual, cares_for_overlap});
    if (!are_alike(usual.body, disjoint.body)) variants = generate_all(usual, options, kUsual);
    for (Variant& variant : variants) variant.limits = limits;
  }
  std::ranges::move(cares_for_overlap ? generate_all(disjoint, options, kDisjoint)
                                      : generate_all(function, options, kGeneral),
                    std::back_inserter(variants));
  if (!cares_for_overlap) return variants;
  for (Variant& variant : variants) variant.assumes_disjoint_buffers = true;
  variants.push_back(generate(function, options, kGeneral, options.max_group_size));
  return variants;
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
