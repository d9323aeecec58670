// The GPUs that this process may use, and what is known about each.
#pragma once

#include <atomic>
#include <chrono>
#include <memory>
#include <string>
#include <vector>

#include "hardware/family.h"
#include "runtime/gpu/time_limits.h"
#include "support/types.h"

namespace r600cl::winsys {
class Device;
struct MemoryChannels;
}  // namespace r600cl::winsys

namespace r600cl::runtime {

struct GpuFacts {
  const hw::Chip* chip = nullptr;  // also gives local memory, wavefront width and whether an APU
  std::string name;                // "AMD CEDAR", or "AMD CEDAR (simulated)"
  u32 pci_id = 0;
  u32 compute_units = 0;  // enabled SIMDs
  u32 clock_mhz = 0;
  u32 timer_resolution_ns = 0;
  u64 memory_bytes = 0;    // VRAM; on an APU, the GART
  u64 largest_object = 0;  // that leaves a submission's other objects room in the GART
  u64 largest_allocation = 0;
  bool has_unified_memory = false;  // the host can reach every slab
  TimeLimits time_limits;
};

// The outcome of testing a doubtful instruction on the card (compare_exchange.h).
enum class Trial : u8 { NotRun, Passed, Failed };

// One card. Thread-safe, and shared by the engines of all contexts.
class Gpu {
 public:
  explicit Gpu(std::shared_ptr<winsys::Device> device);

  const GpuFacts& facts() const { return facts_; }
  winsys::Device& device() const { return *device_; }

  // The clock that an Interval is measured by, now. One ioctl; throws GpuError.
  u64 now_ns() const;

  // The part of memory_bytes that no program has taken. One ioctl each; they throw GpuError.
  u64 free_bytes() const;
  winsys::MemoryChannels memory_channels() const;

  // How often the card has been reset. One ioctl; throws GpuError.
  u32 count_resets() const;

  // The same, but an answer that any engine got a moment ago will do, as will an older one if
  // Linux gives none.
  u32 recent_resets() const noexcept;

  // See compare_exchange.h.
  std::atomic<Trial>& compare_exchange_trial() const { return compare_exchange_trial_; }

 private:
  std::shared_ptr<winsys::Device> device_;
  GpuFacts facts_;
  mutable std::atomic<Trial> compare_exchange_trial_ = Trial::NotRun;
  mutable std::atomic<u32> known_resets_ = 0;
  mutable std::atomic<std::chrono::steady_clock::time_point> counted_at_;
};

// Opens the GPUs that the settings ask for, and starts no thread. If none can be used, it logs why.
std::vector<std::shared_ptr<const Gpu>> find_gpus();

}  // namespace r600cl::runtime
