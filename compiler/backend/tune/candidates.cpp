#include "compiler/backend/tune/candidates.h"

#include <cstring>

#include <fmt/format.h>

#include "compiler/backend/analysis/divergence.h"
#include "compiler/backend/error.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/tune/coarsen/coarsen.h"
#include "compiler/backend/tune/layout/regions.h"
#include "compiler/backend/tune/tune.h"

namespace r600cl::backend::tune {
namespace {

// All in instructions: of a loop that is unrolled, and of a lane's code.
constexpr size_t kShortLoop = 256;
constexpr size_t kLongLoop = 1536;
constexpr size_t kLargestLane = 5000;

// Only the cost of private memory depends on it.
constexpr u32 kUsualDispatchItems = 1 << 16;

VariantKey key_of(const compiler::TuningRequest& request) {
  return {.name = "tuned", .disjoint = request.key.disjoint};
}

compiler::TuningKey without_arguments(compiler::TuningKey key) {
  std::erase_if(key.assumptions, [](const compiler::ParameterAssumption& assumed) {
    return assumed.dword >= compiler::kFirstArgumentOffset / sizeof(u32);
  });
  return key;
}

}  // namespace

Candidates::Form::Form(BoundKernel of, const hw::Chip& chip, const Controls& controls)
    : kernel(std::move(of)),
      planner(kernel, chip, controls.skips(kSplitRange) ? kernel.groups : interior_region(kernel)) {
}

Candidates::Candidates(const compiler::TuningRequest& request, const Options& options)
    : request_(request),
      options_(options),
      chip_(hw::chip_of(options.family)),
      prepared_(ir::parse(request.kernel.tunable.ir)) {
  prepared_.name = request.kernel.name;
  const Controls& controls = options.controls;
  BoundKernel kernel = bind_launch(
      prepared_, controls.skips(kSpecialise) ? without_arguments(request.key) : request.key);
  exploit_constants(kernel.function, options, key_of(request), kShortLoop);
  kernel.cooperation =
      controls.skips(kCoarsen)
          ? Cooperation::Unknown
          : cooperation_of(kernel.function, volume(kernel.local) <= chip_.wave_lanes);
  const auto trim = [&] {
    if (!controls.skips(kSplitRange)) kernel.groups = active_region(kernel);
  };
  if (kernel.cooperation == Cooperation::None) {
    dissolve_work_groups(kernel);
    do {
      exploit_constants(kernel.function, options, key_of(request), kShortLoop);
      trim();
    } while (unflatten(kernel));
    const Sizes& count = kernel.groups.count;
    if (count[1] > 1 && (count[0] == 1 || prefers_second_axis(kernel.function))) transpose(kernel);
  } else {
    trim();
  }
  forms_[0].emplace(std::move(kernel), chip_, controls);
}

Candidates::Form& Candidates::form_for(const Choice& choice) {
  if (choice.unrolls && !forms_[1]) {
    BoundKernel kernel = forms_[0]->kernel;
    exploit_constants(kernel.function, options_, key_of(request_), kLongLoop);
    if (ir::size_of(kernel.function.body) == ir::size_of(forms_[0]->kernel.function.body))
      return *forms_[0];
    forms_[1].emplace(std::move(kernel), chip_, options_.controls);
  }
  return *forms_[choice.unrolls];
}

Options Candidates::options_for(const Grid& grid) const {
  Options options = options_;
  options.max_work_group_size = volume(grid.local);
  return options;
}

// Those of the example, in the hardware's work-groups.
std::vector<u32> Candidates::parameters_for(const Grid& grid) const {
  std::vector<u32> parameters = request_.example;
  compiler::LaunchHeader header;
  std::memcpy(static_cast<void*>(&header), parameters.data(), sizeof header);
  for (u32 axis = 0; axis < 3; ++axis) {
    header.dimensions[axis].local_size = grid.local[axis];
    header.dimensions[axis].work_group_count = grid.groups[axis];
  }
  header.dispatch_work_groups_x = grid.groups[0];
  header.dispatch_work_groups_y = grid.groups[1];
  header.work_group_size = volume(grid.local);
  header.private_stride = compiler::private_stride(kUsualDispatchItems);
  std::memcpy(parameters.data(), &header, sizeof header);
  return parameters;
}

std::optional<Candidates::Part> Candidates::build(const BoundKernel& kernel, const Layout& layout) {
  if (ir::size_of(kernel.function.body) * volume(layout.factor) > kLargestLane) return std::nullopt;
  const Grid grid = grid_of(kernel, layout);
  const Options options = options_for(grid);
  const VariantKey key = key_of(request_);
  try {
    ir::Function coarsened = coarsen(kernel, layout);
    tidy_up(coarsened, options, key, kCoarsen);
    optimise(coarsened, options, key);
    Part part{.lowered = lowered(key, std::move(coarsened), options)};
    work_ += ir::size_of(part.lowered.function.body);
    // Merged work-groups share their barriers.
    if (layout.merged[0] > 1 && first_divergent_barrier(part.lowered.function) != nullptr)
      return std::nullopt;
    const auto [function, code] = generate_plain(part.lowered, options);
    part.cycles = expected_cycles(function, code, chip_, grid, parameters_for(grid), layout);
    if (options.controls.lists(kSearch)) {
      options.controls.dump(fmt::format(
          "; {}, {}{}, groups of {} x {} x {}, {} registers: {:.0f} cycles\n", request_.kernel.name,
          describe(layout), layout.is_strided[0] || layout.is_strided[1] ? " far apart" : "",
          grid.local[0], grid.local[1], grid.local[2], code.gprs, part.cycles.typical()));
    }
    return part;
  } catch (const Unsupported&) {
    return std::nullopt;
  }
}

std::optional<Cycles> Candidates::cost_of(const Choice& choice) {
  Form& form = form_for(choice);
  const std::vector<Layout> layouts = form.planner.layouts_for(choice);
  if (layouts.empty()) return std::nullopt;
  Cycles cycles;
  for (const Layout& layout : layouts) {
    const auto [entry, is_new] = form.parts.try_emplace(layout);
    if (is_new) entry->second = build(form.kernel, layout);
    if (!entry->second) return std::nullopt;
    cycles.most += entry->second->cycles.most;
    cycles.least += entry->second->cycles.least;
  }
  return cycles;
}

Cycles Candidates::untuned_cost() const {
  const Grid grid = grid_of(request_.key);
  const Options options = options_for(grid);
  const std::vector<u32> parameters = parameters_for(grid);
  const auto [function, code] = generate_plain(
      specialisation_for(prepared_, options, request_.key.disjoint, parameters), options);
  const Cycles cycles = expected_cycles(function, code, chip_, grid, parameters, {});
  if (options.controls.lists(kSearch))
    options.controls.dump(
        fmt::format("; {}, untuned: {:.0f} cycles\n", function.name, cycles.typical()));
  return cycles;
}

std::vector<compiler::Kernel> Candidates::parts_of(const Choice& choice) {
  const Form& form = form_for(choice);
  const u64 own_items = volume(grid_of(request_.key).local);
  std::vector<compiler::Kernel> parts;
  for (const Layout& layout : form.planner.layouts_for(choice)) {
    const Grid grid = grid_of(form.kernel, layout);
    compiler::Kernel& part = parts.emplace_back(request_.kernel);
    part.tunable = {};
    part.required_work_group_size = grid.local;
    part.part = {.work_groups = grid.groups,
                 .local_bytes = grid.local_bytes,
                 .weight = static_cast<u32>(
                     divide_up(volume(grid.local) * volume(layout.factor), own_items)),
                 .description = describe(layout)};
    part.variants = variants_of(form.parts.at(layout).value().lowered, options_for(grid));
  }
  return parts;
}

}  // namespace r600cl::backend::tune
