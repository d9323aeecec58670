#include "runtime/gpu/device_memory.h"

#include <algorithm>
#include <cerrno>

#include <fmt/format.h>

#include "support/log.h"
#include "support/settings.h"

namespace r600cl::runtime {
namespace {

static_assert(pool::kAlignment == kStorageAlignment);

// OpenCL leaves a new buffer undefined, but programs do rely on small ones being zero.
constexpr u64 kMostZeroedBytes = 64 * kKiB;

template <class... Arguments>
void trace(fmt::format_string<Arguments...> format, Arguments&&... arguments) noexcept {
  if (!settings().debug.pool) return;
  std::array<char, 160> line{};
  const auto end =
      fmt::format_to_n(line.data(), line.size(), format, std::forward<Arguments>(arguments)...);
  log_message({line.data(), end.out});
}

struct DeviceSlab : pool::Slab {
  DeviceSlab(u64 size, SharedObject object) : Slab(size), memory(std::move(object)) {
    trace("pool: slab {} created, {} bytes", memory->handle(), bytes());
  }
  ~DeviceSlab() override { trace("pool: slab {} released", memory->handle()); }

  SharedObject memory;
};

const SharedObject& memory_of(const pool::Slab& slab) {
  return static_cast<const DeviceSlab&>(slab).memory;
}

pool::Limits limits_of(const Gpu& gpu) {
  constexpr u64 kUnit = 64 * kKiB;
  constexpr u64 kLargestSlab = INT32_MAX / kUnit * kUnit;  // kernels take addresses for positive
  const GpuFacts& facts = gpu.facts();
  const u64 gart = gpu.device().info().gart_bytes;
  // Frames, code and private memory need room beside the slabs.
  const u64 usable_gart = round_down(gart - std::min(64 * kMiB, gart / 4), kUnit);
  // The kernel moves what VRAM cannot hold into the GART, and back when it is used.
  const u64 capacity = facts.chip->is_apu ? usable_gart : facts.memory_bytes + gart / 2;
  const u64 usual = std::min(round_up(facts.largest_allocation + kMiB, kUnit), usable_gart);
  return {.live_bytes = facts.memory_bytes,
          .capacity = capacity,
          .smallest_slab = std::min(4 * kMiB, usual),
          .usual_slab = usual,
          .largest_slab = std::min({usable_gart, round_down(capacity, kUnit), kLargestSlab}),
          .slab_unit = kUnit};
}

}  // namespace

void require_intact(const Block& block) {
  if (block.lost_because == nullptr) return;
  throw GpuError({.kind = Failure::Kind::MemoryLost,
                  .reason = "an earlier failure has lost the contents of a buffer or image that "
                            "this command uses; overwrite all of it, or create it again",
                  .earlier_reason = block.lost_because});
}

DeviceMemory::DeviceMemory(const Gpu& gpu, Sequencer& sequencer)
    : gpu_(gpu), sequencer_(sequencer), limits_(limits_of(gpu)), pool_(limits_, *this) {}

Block& DeviceMemory::add(u64 bytes, bool replaceable) {
  Block& block = blocks_.emplace_front(bytes, replaceable);
  block.position = blocks_.begin();
  pool_.add(block);
  return block;
}

Block& DeviceMemory::create(u64 bytes, u64 padding) {
  Block& block = add(bytes, false);
  block.meaningful_bytes = bytes - padding;
  block.wants_zeros = bytes <= kMostZeroedBytes;
  return block;
}

Block& DeviceMemory::create_copy(std::shared_ptr<const Block::Bytes> original) {
  Block& block = add(original->size(), true);
  block.original = std::move(original);
  return block;
}

void DeviceMemory::destroy(Block& block) noexcept {
  // Tasks run in order, so the room can be given away while earlier ones still use it.
  if (block.slab() != nullptr) {
    trace("pool: {} bytes freed in slab {} at {:#x}", block.bytes(), slab_of(block)->handle(),
          block.offset());
  }
  pool_.remove(block);
  blocks_.erase(block.position);
}

void DeviceMemory::place(pool::Blocks together, pool::Blocks anywhere) {
  if (!pool_.place(together, anywhere)) {
    throw GpuError({Failure::Kind::OutOfDeviceMemory,
                    "the buffers of this command do not fit in the GPU's memory"});
  }
}

const SharedObject& DeviceMemory::slab_of(const pool::Block& block) {
  return memory_of(*block.slab());
}

Transfer::Rows DeviceMemory::rows_of(const pool::Block& block, Pitched within) {
  within.offset += block.offset();
  return {slab_of(block), within};
}

SharedObject DeviceMemory::create_object(u64 bytes) {
  // An APU's VRAM is a small part of the same memory.
  const auto placement =
      gpu_.facts().chip->is_apu ? winsys::Placement::GttWriteCombined : winsys::Placement::Vram;
  for (bool drained = false;; drained = true) {
    try {
      return std::make_shared<winsys::BufferObject>(gpu_.device(), bytes, placement);
    } catch (const winsys::KernelError& error) {
      if (drained || error.error_number() != ENOMEM) throw GpuError(failure_of(error));
    }
    sequencer_.drain();  // which frees the objects that only tasks still hold
  }
}

void DeviceMemory::catch_up() noexcept {
  const std::optional<Damage> damage = sequencer_.take_damage();
  if (!damage) return;
  ++epoch_;
  for (Block& block : blocks_) {
    const bool lost =
        block.last_write >= damage->first_failed || (damage->vram_lost && block.slab() != nullptr);
    if (!lost && !block.original) continue;
    pool_.discard(block);
    block.saved.reset();
    block.lost_because = block.original ? nullptr : damage->failure.reason;
  }
}

std::unique_ptr<pool::Slab> DeviceMemory::create_slab(u64 bytes) {
  std::erase_if(slab_objects_, [](const auto& object) { return object.expired(); });
  u64 held = 0;
  for (const auto& object : slab_objects_) {
    if (const SharedObject memory = object.lock()) held += memory->size();
  }
  if (held + bytes > limits_.capacity) sequencer_.drain();

  try {
    auto slab = std::make_unique<DeviceSlab>(bytes, create_object(bytes));
    slab_objects_.push_back(slab->memory);
    return slab;
  } catch (const GpuError& error) {
    if (error.failure().kind != Failure::Kind::OutOfDeviceMemory) throw;
    return nullptr;
  }
}

// The old place is given up only once the new one is known to hold the contents.
void DeviceMemory::bring(pool::Block& pooled, pool::Slab& slab, u64 offset) {
  auto& block = static_cast<Block&>(pooled);
  const Transfer::Rows there{memory_of(slab), {.offset = offset}};
  const char* how = "placed";
  if (block.original) {
    if (!block.original->empty()) {
      sequencer_.push(Transfer::write(block.original->data(), {}, there, {block.original->size()},
                                      block.original));
    }
  } else if (block.slab() != nullptr) {
    finish(sequencer_.push(Transfer::copy(rows_of(block), there, {block.bytes()})));
    how = "moved";
  } else if (block.is_saved()) {
    finish(sequencer_.push(Transfer::write(block.saved.get(), {}, there, {block.bytes()})));
    block.saved.reset();
    how = "restored";
  } else if (block.wants_zeros) {
    block.last_write =
        sequencer_.push(Transfer::fill(std::array<std::byte, 1>{}, there, {block.bytes()}));
  }
  trace("pool: {} bytes {} in slab {} at {:#x}", block.bytes(), how, there.memory->handle(),
        offset);
}

void DeviceMemory::save(pool::Blocks blocks) {
  std::vector<std::unique_ptr<std::byte[]>> copies;
  for (const pool::Block* block : blocks) {
    copies.push_back(std::make_unique_for_overwrite<std::byte[]>(block->bytes()));
  }
  try {
    Ticket last;
    for (size_t i = 0; i < blocks.size(); ++i) {
      last = sequencer_.push(
          Transfer::read(rows_of(*blocks[i]), copies[i].get(), {}, {blocks[i]->bytes()}));
    }
    finish(last);
  } catch (...) {
    sequencer_.drain();  // before the copies are freed
    throw;
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    static_cast<Block*>(blocks[i])->saved = std::move(copies[i]);
  }
  trace("pool: {} buffers of slab {} saved to the host", blocks.size(),
        slab_of(*blocks.front())->handle());
}

void DeviceMemory::finish(Ticket ticket) {
  if (const std::optional<Failure> failure = sequencer_.wait(ticket)) throw GpuError(*failure);
}

}  // namespace r600cl::runtime
