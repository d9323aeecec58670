#include "runtime/gpu/launch.h"

#include <algorithm>
#include <cstring>

#include "runtime/gpu/batch.h"
#include "support/settings.h"

namespace r600cl::runtime {
namespace {

using compiler::LaunchHeader;

// Draining the GPU and flushing its caches.
constexpr u64 kDispatchNs = 5000;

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
  return {.words = ComputeState::kDispatchWords + CommandStream::kMaxLabelWords +
                   launch.textures.size() * ComputeState::kResourceWords +
                   launch.samplers.size() * ComputeState::kSamplerWords,
          .frame_bytes = round_up(parameter_bytes(launch), pm4::kBlockBytes),
          .objects = 4 + launch.textures.size(),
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
  if (launch.return_buffer) {
    state.bind_return_buffer(kSlabRat, launch.return_buffer);
    bind_view(kReturnResource, launch.return_buffer, true, kReturnResourceStride);
  }
  for (const Launch::Texture& texture : launch.textures) {
    state.bind_resource(texture.slot, texture.words, texture.memory);
  }
  for (u32 slot = 0; slot < launch.samplers.size(); ++slot) {
    state.bind_sampler(slot, launch.samplers[slot]);
  }
}

LaunchHeader header_for(const Launch& launch, const GroupBox& box) {
  LaunchHeader header = launch.header;
  for (size_t axis = 0; axis < 3; ++axis) {
    LaunchHeader::Dimension& dimension = header.dimensions[axis];
    dimension.first_group = box.first[axis];
    dimension.first_global_id = header.global_offset[axis] + box.first[axis] * dimension.local_size;
  }
  header.dispatch_groups_x = box.count[0];
  header.dispatch_groups_y = box.count[1];
  if (launch.private_buffer) {
    header.private_stride = compiler::private_stride(box.groups() * header.group_size);
  }
  return header;
}

// Each dispatch gets a block of its own, unless the one before it has the same bytes.
void bind_parameters(Launch& launch, const GroupBox& box, Batch& batch) {
  const LaunchHeader header = header_for(launch, box);
  const u32 bytes = parameter_bytes(launch);
  const u32 block_bytes = round_up(bytes, pm4::kBlockBytes);
  std::memcpy(launch.parameters.data(), &header, sizeof header);
  std::optional<u32> offset = batch.compute().parameters(bytes);
  if (!offset || std::memcmp(batch.frame_at(*offset), launch.parameters.data(), bytes) != 0) {
    offset = batch.take_frame(block_bytes, pm4::kBlockBytes);
    std::memcpy(batch.frame_at(*offset), launch.parameters.data(), bytes);
  }
  batch.compute().bind_parameters(batch.frame(), *offset, bytes);
  if (launch.kernel->indexes_parameters) {
    const pm4::BufferResource view{.address = *offset, .bytes = block_bytes};
    batch.compute().bind_resource(compiler::kParameterResource, view.words(), batch.frame());
  }
}

void record_dispatch(Launch& launch, const GroupBox& box, Batch& batch) {
  ComputeState& state = batch.compute();
  const auto& dimensions = launch.header.dimensions;
  state.prepare();
  bind_memory(launch, state);
  bind_parameters(launch, box, batch);
  state.bind_program(launch.code, launch.code_offset, *launch.variant);
  state.set_group({dimensions[0].local_size, dimensions[1].local_size, dimensions[2].local_size},
                  launch.local_bytes);
  if (wants_labels()) batch.stream().label(launch.kernel->name, box.first == Sizes{});
  state.dispatch(box.count);
}

}  // namespace

bool Launch::record(Batch& batch) {
  Piece piece =
      pace ? *pace->next(groups.left()) : known_piece(shape, groups.left(), shape.worst_round_ns);
  piece.groups = groups.trimmed(piece.groups);
  const auto time_of = [&](u64 count) {
    return static_cast<u64>(static_cast<double>(shape.rounds(count)) * piece.round_ns);
  };
  const u64 expected_ns = piece.is_trial ? kBatchNs : time_of(piece.groups);
  Batch::Needs needs = needs_of(*this, batch.stream());
  if (!batch.is_empty() &&
      (batch.estimate_ns() + expected_ns > kBatchNs || !batch.has_room(needs))) {
    return false;
  }
  needs.unlisted_bytes = 0;

  const bool timed = pace && pace->wants_time(piece, batch.serial());
  const u32 start = timed ? batch.write_clock() : 0;
  u64 recorded = 0;
  do {
    const GroupBox box = groups.take(std::min(piece.groups - recorded, most_dispatch_groups));
    record_dispatch(*this, box, batch);
    batch.add_work(kDispatchNs + time_of(box.groups()));
    recorded += box.groups();
  } while (recorded < piece.groups && batch.has_room(needs) &&
           batch.estimate_ns() < std::max(2 * expected_ns, kBatchNs));
  if (piece.is_trial) batch.add_work(kBatchNs - std::min(batch.estimate_ns(), kBatchNs));

  const bool finished = groups.left() == 0;
  if (timed) {
    batch.measure({.pace = pace,
                   .groups = recorded,
                   .is_last = finished,
                   .start = start,
                   .end = batch.write_clock()});
  }
  if (pace) pace->sent(recorded);
  return finished;
}

}  // namespace r600cl::runtime
