#include "runtime/gpu/memory/device_memory.h"

#include <algorithm>

#include <fmt/format.h>

#include "support/log.h"
#include "support/settings.h"

namespace r600cl::runtime {
namespace {

// OpenCL leaves a new buffer undefined, but programs do rely on small ones being zero.
constexpr u64 kMaxZeroedBytes = 64 * kKiB;

template <class... Arguments>
void trace(fmt::format_string<Arguments...> format, Arguments&&... arguments) noexcept {
  if (!settings().debug.pool) return;
  std::array<char, 160> line{};
  const auto end =
      fmt::format_to_n(line.data(), line.size(), format, std::forward<Arguments>(arguments)...);
  log_message({line.data(), end.out});
}

struct DeviceSlab : pool::Slab {
  DeviceSlab(u64 size, SharedObject object, std::optional<VramResidency>& all)
      : Slab(size), memory(std::move(object)), residency(all) {
    if (residency) position = residency->add(memory);
    trace("pool: slab {} created, {} bytes", memory->handle(), bytes());
  }
  ~DeviceSlab() override {
    if (residency) residency->remove(position);
    trace("pool: slab {} released", memory->handle());
  }

  SharedObject memory;
  std::optional<VramResidency>& residency;
  VramResidency::Position position;
};

const SharedObject& memory_of(const pool::Slab& slab) {
  return static_cast<const DeviceSlab&>(slab).memory;
}

pool::Limits limits_of(const Gpu& gpu) {
  constexpr u64 kUnit = 64 * kKiB;
  constexpr u64 kLargestSlab = INT32_MAX / kUnit * kUnit;  // kernels assume addresses below 2^31
  const GpuFacts& facts = gpu.facts();
  const winsys::DeviceInfo& info = gpu.device().info();
  const u64 memory = facts.chip->is_apu ? facts.memory_bytes : info.vram_bytes;
  const u64 usable_gart = round_down(facts.largest_object, kUnit);
  // Linux moves what VRAM cannot hold into the GART.
  const u64 capacity = facts.chip->is_apu ? usable_gart : memory + info.gart_bytes / 2;
  // Such a slab fits on either side of a display buffer that is pinned in the middle of VRAM.
  const u64 usual = round_up(std::min(memory, info.gart_bytes) / 4, kUnit);
  return {.live_bytes = memory,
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

DeviceMemory::DeviceMemory(const Gpu& gpu, Submitter& submitter)
    : gpu_(gpu), submitter_(submitter), limits_(limits_of(gpu)), pool_(limits_, *this) {
  if (!gpu.facts().chip->is_apu) residency_.emplace(gpu.device());
}

Block& DeviceMemory::add(u64 bytes, bool replaceable) {
  Block& block = blocks_.emplace_front(bytes, replaceable);
  block.position = blocks_.begin();
  pool_.add(block);
  return block;
}

Block& DeviceMemory::create(u64 bytes, u64 padding) {
  Block& block = add(bytes, false);
  block.meaningful_bytes = bytes - padding;
  block.wants_zeros = bytes <= kMaxZeroedBytes;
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
  may_need_trimming_ = true;
  trim();
}

void DeviceMemory::trim() noexcept try {
  may_need_trimming_ = may_need_trimming_ && pool_.wants_trimming();
  if (!may_need_trimming_ || !submitter_.is_idle()) return;
  may_need_trimming_ = false;
  pool_.trim();
} catch (const std::exception&) {
  return;  // every block has kept its contents, and the next command finds any damage
}

void DeviceMemory::place(pool::Blocks together, pool::Blocks anywhere) {
  if (!pool_.place(together, anywhere)) {
    throw GpuError({Failure::Kind::OutOfDeviceMemory,
                    "the buffers of this command do not fit in the GPU's memory"});
  }
  if (!residency_) return;
  for (const pool::Blocks list : {together, anywhere}) {
    for (const pool::Block* block : list) {
      residency_->note_use(static_cast<const DeviceSlab*>(block->slab())->position);
    }
  }
  residency_->rebalance();
}

const SharedObject& DeviceMemory::slab_of(const pool::Block& block) {
  return memory_of(*block.slab());
}

Transfer::Rows DeviceMemory::rows_of(const pool::Block& block, Pitched within) {
  within.offset += block.offset();
  return {slab_of(block), within};
}

SharedObject DeviceMemory::create_mapped(u64 bytes) try {
  const auto object = create_object(bytes, winsys::Placement::Gtt);
  object->map();
  return object;
} catch (const winsys::DrmError& error) {
  throw GpuError(failure_of(error));
}

std::shared_ptr<winsys::BufferObject> DeviceMemory::create_object(u64 bytes,
                                                                  winsys::Placement placement) {
  // An APU's VRAM is a small part of the same memory.
  if (gpu_.facts().chip->is_apu && placement != winsys::Placement::Gtt)
    placement = winsys::Placement::GttWriteCombined;
  for (bool drained = false;; drained = true) {
    try {
      return std::make_shared<winsys::BufferObject>(gpu_.device(), bytes, placement);
    } catch (const winsys::DrmError& error) {
      if (drained || !error.is_lack_of_room()) throw GpuError(failure_of(error));
    }
    submitter_.drain();  // which frees the objects that only tasks still hold
  }
}

void DeviceMemory::apply_damage() noexcept {
  const std::optional<Damage> damage = submitter_.take_damage();
  if (!damage) return;
  ++epoch_;
  for (Block& block : blocks_) {
    const bool lost =
        (block.last_write >= damage->first_failed && submitter_.fails(block.last_write)) ||
        (damage->vram_lost && block.slab() != nullptr);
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
  if (held + bytes > limits_.capacity) submitter_.drain();

  try {
    auto slab = std::make_unique<DeviceSlab>(
        bytes, create_object(bytes, winsys::Placement::VramOrGtt), residency_);
    slab_objects_.push_back(slab->memory);
    return slab;
  } catch (const GpuError& error) {
    if (error.failure().kind != Failure::Kind::OutOfDeviceMemory) throw;
    return nullptr;
  }
}

pool::Budget DeviceMemory::budget(u64 bytes) noexcept {
  constexpr u64 kAlwaysSpare = 8 * kMiB;
  // All of an APU's slab is taken from the host at once.
  if (!residency_) return {bytes + bytes / 4 + kAlwaysSpare, limits_.largest_slab};
  // Spare room in VRAM costs nothing until it evicts something.
  const u64 generous = std::min(4 * (bytes + kAlwaysSpare), residency_->available_bytes() / 10 * 9);
  return {std::max(generous, bytes + bytes / 8 + kAlwaysSpare), residency_->largest_slab()};
}

// The old places are given up only once the new ones are known to hold the contents.
void DeviceMemory::bring(std::span<const pool::Move> moves, pool::Slab& slab) {
  std::optional<Ticket> last;
  try {
    for (const auto& [block, offset] : moves) {
      const Transfer::Rows there{memory_of(slab), {.offset = offset}};
      if (const auto ticket = start_bringing(static_cast<Block&>(*block), there)) last = ticket;
    }
  } catch (...) {
    if (last) submitter_.drain();  // before a saved block can be destroyed
    throw;
  }
  if (last) finish(*last);
  for (const pool::Move& move : moves) static_cast<Block*>(move.block)->saved.reset();
}

// Gives the ticket of a transfer that must succeed for the contents to survive.
std::optional<Ticket> DeviceMemory::start_bringing(Block& block, const Transfer::Rows& there) {
  std::optional<Ticket> ticket;
  const char* how = "placed";
  if (block.original) {
    if (!block.original->empty()) {
      submitter_.push(Transfer::write(block.original->data(), {}, there, {block.original->size()},
                                      block.original));
    }
  } else if (block.slab() != nullptr) {
    ticket = submitter_.push(Transfer::copy(rows_of(block), there, {block.bytes()}));
    how = "moved";
  } else if (block.is_saved()) {
    ticket = submitter_.push(Transfer::write(block.saved.get(), {}, there, {block.bytes()}));
    how = "restored";
  } else if (block.wants_zeros) {
    block.last_write =
        submitter_.push(Transfer::fill(std::array<std::byte, 1>{}, there, {block.bytes()}));
  }
  trace("pool: {} bytes {} in slab {} at {:#x}", block.bytes(), how, there.memory->handle(),
        there.at.offset);
  return ticket;
}

void DeviceMemory::save(pool::Blocks blocks) {
  std::vector<std::unique_ptr<std::byte[]>> copies;
  for (const pool::Block* block : blocks) {
    copies.push_back(std::make_unique_for_overwrite<std::byte[]>(block->bytes()));
  }
  try {
    Ticket last;
    for (size_t i = 0; i < blocks.size(); ++i) {
      last = submitter_.push(
          Transfer::read(rows_of(*blocks[i]), copies[i].get(), {}, {blocks[i]->bytes()}));
    }
    finish(last);
  } catch (...) {
    submitter_.drain();  // before the copies are freed
    throw;
  }
  for (size_t i = 0; i < blocks.size(); ++i) {
    static_cast<Block*>(blocks[i])->saved = std::move(copies[i]);
  }
  trace("pool: {} buffers of slab {} saved to the host", blocks.size(),
        slab_of(*blocks.front())->handle());
}

void DeviceMemory::finish(Ticket ticket) {
  if (const std::optional<Failure> failure = submitter_.wait(ticket)) throw GpuError(*failure);
  submitter_.throw_if_damaged();  // what was moved may have been lost meanwhile
}

}  // namespace r600cl::runtime
