#include "runtime/gpu/launch/launcher.h"

#include <algorithm>
#include <bit>

#include "compiler/abi/image_types.h"
#include "runtime/gpu/launch/arguments.h"
#include "runtime/gpu/launch/profile_notes.h"
#include "runtime/gpu/launch/variant_choice.h"

namespace r600cl::runtime {
namespace {

using compiler::LaunchHeader;
using enum Failure::Kind;

LaunchHeader header_of(const LaunchRange& range, const Sizes& local) {
  LaunchHeader header{.global_size = range.global,
                      .work_dim = range.dimensions,
                      .global_offset = range.offset,
                      .work_group_size = local[0] * local[1] * local[2]};
  for (size_t axis = 0; axis < 3; ++axis) {
    header.dimensions[axis] = {.local_size = local[axis],
                               .first_global_id = range.offset[axis],
                               .work_group_count = range.global[axis] / local[axis]};
  }
  return header;
}

}  // namespace

Launcher::Launcher(const Gpu& gpu, DeviceMemory& memory, Submitter& submitter)
    : gpu_(gpu),
      memory_(memory),
      submitter_(submitter),
      tuner_(gpu.facts()),
      placeholder_(memory.create_copy(std::make_shared<Block::Bytes>())) {}

// Writes none of the launch's packets: the submitter records it when a batch has room.
Ticket Launcher::submit(const LaunchCommand& command, ProgramImage& image, Interval* timing) {
  const GpuFacts& facts = gpu_.facts();
  Task task(std::in_place_type<Launch>);
  auto& launch = std::get<Launch>(task);
  launch.kernel = {image.program, &image.program->kernels[command.kernel]};
  const bool disjoint = are_disjoint(*launch.kernel, command.arguments);
  choose_work_groups(command.range, disjoint, launch);
  lay_out_values(command.arguments, launch);
  if (launch.local_bytes > facts.chip->local_bytes()) {
    throw GpuError({OutOfResources, "the launch needs more local memory than the GPU has"});
  }
  place_arguments(command, image, launch);
  lay_out_addresses(*facts.chip, command.arguments, launch);

  const LaunchHeader whole = launch.header;
  const auto [parts, why_not] = tuner_.tuned_code_for(launch, disjoint, image, command.kernel);
  if (parts != nullptr) {
    launch = parts_of(launch, *parts, 0, disjoint);
  } else {
    launch.why_untuned = why_not;
    provide_code(launch, image, command.kernel, disjoint);
  }
  note_for_profile(launch, *image.program, whole);

  const compiler::Kernel& kernel = image.program->kernels[command.kernel];
  const Ticket ticket = submitter_.push(std::move(task), timing, inputs_);
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    Block* const block = block_of(command.arguments[i]);
    if (block != nullptr && kernel.arguments[i].written) block->last_write = ticket;
  }
  return ticket;
}

// Each has the arguments of the whole launch, and a range of its own.
Launch Launcher::parts_of(const Launch& whole, ProgramImage& parts, size_t first, bool disjoint) {
  const compiler::Kernel& kernel = parts.program->kernels[first];
  const compiler::Part& part = kernel.part.value();
  LaunchRange range{.offset = whole.header.global_offset, .local = kernel.required_work_group_size};
  for (size_t axis = 0; axis < 3; ++axis)
    range.global[axis] = range.local[axis] * part.work_groups[axis];
  Launch launch{.kernel = {parts.program, &kernel},
                .slab = whole.slab,
                .textures = whole.textures,
                .samplers = whole.samplers,
                .header = header_of(range, range.local),
                .parameters = whole.parameters,
                .local_bytes = part.local_bytes,
                .work_groups = WorkGroupCursor(part.work_groups),
                .is_first_part = first == 0};
  launch.header.constants_base = whole.header.constants_base;
  std::memcpy(launch.parameters.data(), &launch.header, sizeof launch.header);
  provide_code(launch, parts, first, disjoint);
  if (first + 1 < parts.program->kernels.size())
    launch.next_part = std::make_unique<Launch>(parts_of(whole, parts, first + 1, disjoint));
  return launch;
}

void Launcher::provide_code(Launch& launch, ProgramImage& image, size_t kernel, bool disjoint) {
  choose_variant(launch, disjoint, gpu_.facts());
  provide_buffers(launch);
  if (launch.variant->is_preemptible) provide_slicer(launch);
  launch.code_offset = image.upload(kernel, *launch.variant, memory_, submitter_).offset;
  launch.code = image.memory;
}

void Launcher::choose_work_groups(const LaunchRange& range, bool disjoint, Launch& launch) const {
  const compiler::Kernel& kernel = *launch.kernel;
  Sizes local = range.local[0] != 0 ? range.local : kernel.required_work_group_size;
  if (local[0] == 0) {
    // Small enough for the best code, and for the code that serves if that does not.
    const compiler::Variant* const best = kernel.best_variant(1, disjoint);
    const u32 most = std::clamp(
        std::min(best != nullptr ? best->max_work_group_size : 1, kernel.max_work_group_size()), 1U,
        compiler::kMaxWorkGroupSize);
    local = choose_work_group_size(range.global, most, gpu_.facts().chip->wave_lanes,
                                   gpu_.facts().compute_units);
  }
  launch.header = header_of(range, local);
  const auto& dimensions = launch.header.dimensions;
  launch.work_groups =
      WorkGroupCursor({dimensions[0].work_group_count, dimensions[1].work_group_count,
                       dimensions[2].work_group_count});
}

void Launcher::place_arguments(const LaunchCommand& command, const ProgramImage& image,
                               Launch& launch) {
  const compiler::Kernel& kernel = *launch.kernel;
  in_slab_.clear();
  textures_.clear();
  inputs_.clear();
  for (size_t i = 0; i < kernel.arguments.size(); ++i) {
    Block* const block = block_of(command.arguments[i]);
    if (block == nullptr) continue;
    require_intact(*block);
    inputs_.push_back(block->last_write);
    (is_in_slab(kernel.arguments[i]) ? in_slab_ : textures_).push_back(block);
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
  const u32 items = launch.header.work_group_size;
  const u32 most_items = round_down(compiler::kPrivateBufferBudget / private_bytes, kItemsPerBlock);
  launch.max_dispatch_work_groups =
      std::clamp<u64>(most_items / items, 1, launch.shape.work_groups);
  const u64 bytes =
      compiler::private_buffer_bytes(private_bytes, launch.max_dispatch_work_groups * items);
  if (!private_buffer_ || private_buffer_->size() < bytes) {
    private_buffer_.reset();
    private_buffer_ = memory_.create_object(std::bit_ceil(bytes));
  }
  launch.private_buffer = private_buffer_;
  launch.header.private_stride = compiler::private_stride(launch.max_dispatch_work_groups * items);
}

void Launcher::provide_slicer(Launch& launch) {
  // Both are the host's memory, of which the machines of APUs have little.
  const SaveAreaLayout layout(launch, (gpu_.facts().chip->is_apu ? 4 : 16) * kMiB);
  if (!save_area_ || save_area_->size() < layout.bytes) {
    save_area_.reset();
    save_area_ = memory_.create_mapped(std::bit_ceil(layout.bytes));
  }
  launch.slicer = std::make_unique<TimeSlicer>(layout, save_area_, gpu_.facts().clock_mhz);
}

}  // namespace r600cl::runtime
