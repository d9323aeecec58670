#include "runtime/gpu/launch/dispatch.h"

#include <algorithm>
#include <cstring>

#include "runtime/gpu/launch/launch.h"
#include "runtime/gpu/submit/batch.h"
#include "runtime/gpu/submit/transfer.h"
#include "support/settings.h"

namespace r600cl::runtime {
namespace {

using compiler::LaunchHeader;

// Draining the GPU and flushing its caches.
constexpr u64 kDispatchNs = 5000;

// The slab, the code, the private and return buffers, and the save area.
constexpr size_t kObjectsBesideTextures = 5;

bool wants_labels() {
  static const bool wanted = settings().debug.pm4 || !settings().sim_profile.empty();
  return wanted;
}

u32 parameter_bytes(const Launch& launch) { return std::span(launch.parameters).size_bytes(); }

Batch::Needs needs_of(const Launch& launch, const CommandStream& stream) {
  u64 unlisted = stream.unlisted_bytes(launch.slab) + stream.unlisted_bytes(launch.code) +
                 stream.unlisted_bytes(launch.private_buffer);
  for (const Launch::Texture& texture : launch.textures) {
    if (texture.memory != launch.slab) unlisted += stream.unlisted_bytes(texture.memory);
  }
  if (launch.slicer) unlisted += stream.unlisted_bytes(launch.slicer->area());
  return {.words = ComputeState::kDispatchWords + Transfer::kPacketWords +
                   CommandStream::kMaxLabelWords +
                   launch.variant->tables.size() * ComputeState::kConstantBufferWords +
                   launch.textures.size() * ComputeState::kResourceWords +
                   launch.samplers.size() * ComputeState::kSamplerWords,
          .staging_bytes =
              round_up(parameter_bytes(launch), pm4::kBlockBytes) + Transfer::kDwordStagingBytes,
          .objects = kObjectsBesideTextures + launch.textures.size(),
          .unlisted_bytes = unlisted};
}

void bind_memory(const Launch& launch, ComputeState& state) {
  using namespace compiler;
  const auto bind_view = [&](u32 slot, const SharedObject& memory, bool uncached, u32 stride = 1) {
    const pm4::BufferResource view{.bytes = memory->size(), .stride = stride, .uncached = uncached};
    state.bind_resource(slot, view.words(), memory);
  };
  state.bind_rat(kSlabRat, launch.slab);
  bind_view(kSlabResource, launch.slab, false);
  if (launch.variant->uses_uncached_view) bind_view(kUncachedSlabResource, launch.slab, true);
  state.bind_rat(kPrivateRat, launch.private_buffer);
  if (launch.private_buffer) bind_view(kPrivateResource, launch.private_buffer, true);
  state.bind_rat(kSaveAreaRat, launch.slicer ? launch.slicer->area() : nullptr);
  if (launch.slicer) bind_view(kSaveAreaResource, launch.slicer->area(), true);
  if (launch.return_buffer) {
    state.bind_return_buffer(kSlabRat, launch.return_buffer);
    bind_view(kReturnResource, launch.return_buffer, true, kReturnResourceStride);
  }
  for (u32 index = 0; const TableBlock& block : launch.variant->tables) {
    state.bind_table(index++, launch.slab, block.address(launch.parameters, launch.slab->size()));
  }
  for (const Launch::Texture& texture : launch.textures) {
    state.bind_resource(texture.slot, texture.words, texture.memory);
  }
  for (u32 slot = 0; slot < launch.samplers.size(); ++slot) {
    state.bind_sampler(slot, launch.samplers[slot]);
  }
}

LaunchHeader header_for(const Launch& launch, const WorkGroupBox& box) {
  LaunchHeader header = launch.header;
  for (size_t axis = 0; axis < 3; ++axis) {
    LaunchHeader::Dimension& dimension = header.dimensions[axis];
    dimension.first_work_group = box.first[axis];
    dimension.first_global_id = header.global_offset[axis] + box.first[axis] * dimension.local_size;
  }
  header.dispatch_work_groups_x = box.count[0];
  header.dispatch_work_groups_y = box.count[1];
  return header;
}

// Each dispatch gets a block of the staging buffer, unless the one before it has the same bytes.
u32 write_parameters(Launch& launch, const WorkGroupBox& box, Batch& batch) {
  const LaunchHeader header = header_for(launch, box);
  const u32 bytes = parameter_bytes(launch);
  std::memcpy(launch.parameters.data(), &header, sizeof header);
  if (launch.slicer) launch.write_control();
  compiler::compute_uniforms(launch.variant->uniforms, launch.parameters);
  std::optional<u32> offset = batch.compute().parameters(bytes);
  if (!offset || std::memcmp(batch.staging_at(*offset), launch.parameters.data(), bytes) != 0) {
    offset = batch.take_staging(round_up(bytes, pm4::kBlockBytes), pm4::kBlockBytes);
    std::memcpy(batch.staging_at(*offset), launch.parameters.data(), bytes);
  }
  return *offset;
}

void bind_parameters(const Launch& launch, u32 offset, Batch& batch) {
  const u32 bytes = parameter_bytes(launch);
  batch.compute().bind_parameters(batch.staging(), offset, bytes);
  if (launch.kernel->indexes_parameters) {
    const pm4::BufferResource view{.address = offset, .bytes = round_up(bytes, pm4::kBlockBytes)};
    batch.compute().bind_resource(compiler::kParameterResource, view.words(), batch.staging());
  }
}

}  // namespace

bool has_room_for_dispatch(const Launch& launch, Batch& batch) {
  return batch.has_room(needs_of(launch, batch.stream()));
}

void record_dispatch(Launch& launch, const WorkGroupBox& box, Batch& batch, Resumes resumes) {
  const u32 parameters = write_parameters(launch, box, batch);
  if (resumes == Resumes::IfSuspended) {
    Transfer::copy_dword(
        batch, launch.slicer->area(), offsetof(compiler::SaveAreaHeader, suspended_in),
        batch.staging(),
        parameters + launch.control_offset() + offsetof(compiler::DispatchControl, resumes));
  }
  ComputeState& state = batch.compute();
  const auto& dimensions = launch.header.dimensions;
  state.prepare();
  bind_memory(launch, state);
  bind_parameters(launch, parameters, batch);
  state.bind_program(launch.code, launch.code_offset, *launch.variant);
  state.set_work_group(
      {dimensions[0].local_size, dimensions[1].local_size, dimensions[2].local_size},
      launch.local_bytes);
  if (wants_labels())
    batch.stream().label(
        launch.label.empty() ? launch.kernel->name : launch.label,
        launch.is_first_part && box.first == Sizes{} && launch.control.resumes == 0);
  state.dispatch(box.count);
  batch.add_work(kDispatchNs +
                 static_cast<u64>(launch.shape.worst_ns(launch.shape.rounds(box.work_groups()))));
}

}  // namespace r600cl::runtime
