#include "runtime/gpu/gpu.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>
#include <unistd.h>

#include "runtime/gpu/failure.h"
#include "support/log.h"
#include "support/settings.h"
#include "winsys/discovery.h"

namespace r600cl::runtime {
namespace {

// Far less than it takes Linux to notice a hang and reset a card.
constexpr std::chrono::milliseconds kRecent{100};

// OpenCL wants one buffer to be able to take a quarter of the memory.
constexpr u64 kMaxBuffersToFillMemory = 4;

// Linux lets all GPUs together have half of the host's memory.
u64 host_memory_for_gpus() {
  return static_cast<u64>(::sysconf(_SC_PHYS_PAGES)) * static_cast<u64>(::getpagesize()) / 2;
}

GpuFacts facts_of(const winsys::DeviceInfo& info) {
  // The GART's size is a power of two; Linux reports it less what is pinned there.
  const u64 whole_gart = std::bit_ceil(info.gart_bytes);
  const u64 memory =
      info.chip->is_apu ? std::min(whole_gart, host_memory_for_gpus()) : info.vram_bytes;
  // Programs halve this where memory is unified, and hashcat then still needs over 256 MiB.
  const u64 share = info.chip->is_apu ? memory / 16 * 9 : memory / 2;
  // Every object must be able to pass through the GART. Three quarters of it leave room in a slab
  // for the other buffers of a launch.
  const u64 usual = std::min(share, whole_gart / 4 * 3);
  const u64 largest =
      std::min(std::max(usual, memory / kMaxBuffersToFillMemory), whole_gart / 8 * 7);
  return {.chip = info.chip,
          .name = fmt::format("AMD {}{}", info.chip->name, info.simulated ? " (simulated)" : ""),
          .pci_id = info.pci_id,
          .compute_units = std::max(info.simds, 1U),
          .clock_mhz = info.engine_khz / 1000,
          .timer_resolution_ns = divide_up(1'000'000U, info.crystal_khz),
          .memory_bytes = std::min(
              memory, info.chip->is_apu ? info.gart_bytes : kMaxBuffersToFillMemory * largest),
          .largest_object = info.gart_bytes - whole_gart / 16,
          .largest_allocation = largest,
          .has_unified_memory = info.chip->is_apu && !settings().avoid.direct_maps,
          .time_limits = TimeLimits::of(info.lockup_ms)};
}

}  // namespace

Gpu::Gpu(std::shared_ptr<winsys::Device> device)
    : device_(std::move(device)), facts_(facts_of(device_->info())) {}

u64 Gpu::now_ns() const try {
  return device_->clock().now_ns();
} catch (const winsys::DrmError& error) {
  throw GpuError(failure_of(error));
}

u64 Gpu::free_bytes() const try {
  const u64 used =
      device_->bytes_in(facts_.chip->is_apu ? winsys::Domain::Gtt : winsys::Domain::Vram);
  return facts_.memory_bytes - std::min(used, facts_.memory_bytes);
} catch (const winsys::DrmError& error) {
  throw GpuError(failure_of(error));
}

winsys::MemoryChannels Gpu::memory_channels() const try {
  return device_->memory_channels();
} catch (const winsys::DrmError& error) {
  throw GpuError(failure_of(error));
}

u32 Gpu::count_resets() const try {
  counted_at_ = std::chrono::steady_clock::now();
  const u32 count = device_->reset_count();
  u32 known = known_resets_;
  while (known < count && !known_resets_.compare_exchange_weak(known, count)) {
  }
  return count;
} catch (const winsys::DrmError& error) {
  throw GpuError(failure_of(error));
}

u32 Gpu::recent_resets() const noexcept try {
  const bool is_recent = std::chrono::steady_clock::now() - counted_at_.load() < kRecent;
  return is_recent ? known_resets_.load() : count_resets();
} catch (const GpuError&) {
  return known_resets_;
}

std::vector<std::shared_ptr<const Gpu>> find_gpus() {
  winsys::Cards cards = winsys::select_cards(settings().devices);
  if (cards.devices.empty()) std::ranges::for_each(cards.problems, log_message);
  std::vector<std::shared_ptr<const Gpu>> gpus;
  for (auto& device : cards.devices) gpus.push_back(std::make_shared<Gpu>(std::move(device)));
  return gpus;
}

}  // namespace r600cl::runtime
