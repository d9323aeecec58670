#include "runtime/gpu/launcher.h"

#include <algorithm>
#include <bit>

#include "hardware/timing.h"
#include "runtime/gpu/arguments.h"

namespace r600cl::runtime {
namespace {

using compiler::LaunchHeader;
using enum Failure::Kind;

constexpr double kWorthTimingNs = kBatchNs / 100.0;

LaunchHeader header_of(const LaunchRange& range, const Sizes& local) {
  LaunchHeader header{.global_size = range.global,
                      .work_dim = range.dimensions,
                      .global_offset = range.offset,
                      .group_size = local[0] * local[1] * local[2]};
  for (size_t axis = 0; axis < 3; ++axis) {
    header.dimensions[axis] = {.local_size = local[axis],
                               .first_global_id = range.offset[axis],
                               .group_count = range.global[axis] / local[axis]};
  }
  return header;
}

LaunchShape shape_of(const Launch& launch, const GpuFacts& facts) {
  const u32 items = launch.header.group_size;
  const u32 wavefronts =
      hw::wavefronts_per_simd(*facts.chip, {.work_items = items,
                                            .gprs = launch.variant->gprs,
                                            .stack_entries = launch.variant->stack_size,
                                            .lds_bytes = launch.local_bytes});
  return {.groups = launch.groups.left(),
          .simds = facts.compute_units,
          .resident_rounds = std::max(wavefronts / divide_up(items, facts.chip->wave_lanes), 1U)};
}

void set_pace(const LaunchCommand& command, const ProgramImage::Code& code, const GpuFacts& facts,
              Launch& launch) {
  LaunchShape& shape = launch.shape;
  const double passes = code.history ? launch.kernel->most_trips.evaluate(launch.parameters) : 1;
  shape.worst_round_ns = passes * static_cast<double>(code.pass_cycles) * 1000 / facts.clock_mhz *
                         facts.chip->budget_waves(launch.header.group_size);
  const double worst_ns = shape.worst_round_ns * static_cast<double>(shape.rounds(shape.groups));
  if (!code.history || worst_ns < kWorthTimingNs) return;
  launch.pace = std::make_shared<Pace>(code.history, inputs_of(command.arguments, launch), shape);
}

}  // namespace

Launcher::Launcher(const Gpu& gpu, DeviceMemory& memory, Sequencer& sequencer)
    : gpu_(gpu),
      memory_(memory),
      sequencer_(sequencer),
      placeholder_(memory.create_copy(std::make_shared<Block::Bytes>())) {}

Ticket Launcher::submit(const LaunchCommand& command, ProgramImage& image, Interval* timing) {
  const GpuFacts& facts = gpu_.facts();
  Task task(std::in_place_type<Launch>);
  auto& launch = std::get<Launch>(task);
  launch.kernel = {image.program, &image.program->kernels[command.kernel]};
  choose_code(command, launch);
  place_arguments(command, image, launch);
  lay_out_addresses(*facts.chip, command.arguments, launch);
  if (launch.local_bytes > facts.chip->local_bytes()) {
    throw GpuError({OutOfResources, "the launch needs more local memory than the GPU has"});
  }
  launch.shape = shape_of(launch, facts);
  provide_buffers(launch);

  const ProgramImage::Code& code =
      image.upload(command.kernel, *launch.variant, memory_, sequencer_);
  launch.code = image.memory;
  launch.code_offset = code.offset;
  set_pace(command, code, facts, launch);

  const compiler::Kernel& kernel = *launch.kernel;
  const Ticket ticket = sequencer_.push(std::move(task), timing);
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    Block* const block = block_of(command.arguments[i]);
    if (block != nullptr && kernel.arguments[i].written) block->last_write = ticket;
  }
  return ticket;
}

void Launcher::choose_code(const LaunchCommand& command, Launch& launch) const {
  const compiler::Kernel& kernel = *launch.kernel;
  const bool disjoint = are_disjoint(kernel, command.arguments);
  Sizes local = command.range.local[0] != 0 ? command.range.local : kernel.required_group_size;
  if (local[0] == 0) {
    // Small enough for the best code, and for the code that serves if that does not.
    const compiler::Variant* const best = kernel.choose_variant(1, disjoint);
    const u32 most =
        std::clamp(std::min(best != nullptr ? best->max_group_size : 1, kernel.max_group_size()),
                   1U, compiler::kMaxGroupSize);
    local = choose_group_size(command.range.global, most, gpu_.facts().chip->wave_lanes,
                              gpu_.facts().compute_units);
  }
  launch.header = header_of(command.range, local);
  const auto& dimensions = launch.header.dimensions;
  launch.groups = GroupCursor(
      {dimensions[0].group_count, dimensions[1].group_count, dimensions[2].group_count});
  lay_out_values(command.arguments, launch);
  launch.variant = kernel.choose_variant(launch.header.group_size, disjoint, launch.parameters);
  if (launch.variant == nullptr) {
    throw GpuError(
        {OutOfResources, "a work-group of this size needs more registers than a SIMD has"});
  }
}

void Launcher::place_arguments(const LaunchCommand& command, const ProgramImage& image,
                               Launch& launch) {
  const compiler::Kernel& kernel = *launch.kernel;
  in_slab_.clear();
  textures_.clear();
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    Block* const block = block_of(command.arguments[i]);
    if (block == nullptr) continue;
    require_intact(*block);
    const compiler::Argument& declared = kernel.arguments[i];
    const bool by_address =
        declared.is_buffer() || declared.kind == compiler::ArgumentKind::WriteImage2D;
    (by_address ? in_slab_ : textures_).push_back(block);
  }
  if (kernel.uses_constants) in_slab_.push_back(image.constants);
  if (in_slab_.empty()) in_slab_.push_back(&placeholder_);

  memory_.place(in_slab_, textures_);
  launch.slab = DeviceMemory::slab_of(*in_slab_.front());
  if (kernel.uses_constants) launch.header.constants_base = image.constants->offset();
}

void Launcher::provide_buffers(Launch& launch) {
  if (launch.variant->uses_return_buffer) {
    if (!return_buffer_) {
      return_buffer_ =
          memory_.create_object(pm4::return_buffer_bytes(gpu_.facts().chip->shader_engines));
    }
    launch.return_buffer = return_buffer_;
  }

  const u32 private_bytes = launch.variant->private_bytes;
  if (private_bytes == 0) return;
  // Whole blocks of items, as each row of the buffer is rounded up to those.
  constexpr u32 kItemsPerBlock = pm4::kBlockBytes / compiler::kPrivateRowBytes;
  const u32 items = launch.header.group_size;
  const u32 most_items = round_down(compiler::kPrivateBufferBudget / private_bytes, kItemsPerBlock);
  launch.most_dispatch_groups = std::clamp<u64>(most_items / items, 1, launch.shape.groups);
  const u64 bytes =
      compiler::private_buffer_bytes(private_bytes, launch.most_dispatch_groups * items);
  if (!private_buffer_ || private_buffer_->size() < bytes) {
    private_buffer_.reset();
    private_buffer_ = memory_.create_object(std::bit_ceil(bytes));
  }
  launch.private_buffer = private_buffer_;
}

}  // namespace r600cl::runtime
