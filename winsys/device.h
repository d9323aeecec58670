// A card, as the radeon driver of Linux offers it.
#pragma once

#include <memory>
#include <span>
#include <string>

#include "hardware/family.h"
#include "winsys/clock.h"
#include "winsys/error.h"
#include "winsys/lockup_watch.h"
#include "winsys/node.h"

namespace r600cl::winsys {

inline constexpr u64 kPageBytes = 4096;

// The most words in one submission. All programs share a pool of sixteen times as many.
inline constexpr size_t kMaxStreamWords = 16384;

inline constexpr u32 kUsualCrystalKhz = 27000;

// Begins the location of a simulated card.
inline constexpr std::string_view kSimulatedPrefix = "sim:";

// The values are Linux's.
enum class Domain : u32 { System = 1, Gtt = 2, Vram = 4 };

// An entry of a submission's table of objects, as Linux reads it. BufferObject makes them.
struct Relocation {
  u32 handle = 0;
  u32 read_domains = 0;
  u32 write_domain = 0;
  u32 priority = 0;
};

struct DeviceInfo {
  const hw::Chip* chip = nullptr;
  std::string location;  // "/dev/dri/renderD128", or "sim:cedar"
  bool simulated = false;
  u32 pci_id = 0;
  u32 driver_minor = 0;  // of Linux's interface 2.x
  u32 shader_engines = 0;
  u32 simds = 0;  // those enabled
  u32 engine_khz = 0;
  u32 crystal_khz = 0;  // the rate of timestamps
  u32 lockup_ms = 0;    // after which Linux takes a submission for a hang; 0 for never
  u64 vram_bytes = 0;
  u64 visible_vram_bytes = 0;
  u64 gart_bytes = 0;  // also the limit on one object's size, in either domain
};

struct MemoryChannels {
  u32 count = 0;
  u32 banks = 0;             // of each
  u32 interleave_bytes = 0;  // that lie in one channel before the next begins
};

// Any thread may call at any time. Calls throw DrmError.
class Device {
 public:
  // Throws UnusableCard.
  Device(std::unique_ptr<Node> node, const std::string& location);

  const DeviceInfo& info() const { return info_; }
  Node& node() const { return *node_; }
  Clock& clock() const { return clock_; }
  LockupWatch& lockup_watch() const { return lockup_watch_; }

  // Queues packets on the graphics ring. Linux copies both arrays. There is no fence but the
  // objects: each one listed is busy until the submission has ended.
  void submit(std::span<const u32> words, std::span<const Relocation> relocations) const;

  // How often the card has been reset, whoever caused it.
  u32 reset_count() const;

  // Of all programs and Linux: what lies in VRAM or in the GART, and what has been created or
  // moved since the driver was loaded.
  u64 bytes_in(Domain domain) const;
  u64 bytes_moved() const;

  // How addresses are spread over the memory's channels and banks.
  MemoryChannels memory_channels() const;

  // The counter that EVENT_WRITE_EOP writes, now; and so many of its ticks in nanoseconds.
  u64 timestamp() const;
  u64 nanoseconds(u64 ticks) const;

  // Makes a request, and repeats it after a signal or a reset. Gives 0 or -errno.
  int request(unsigned long code, void* argument) const noexcept;

 private:
  std::unique_ptr<Node> node_;
  DeviceInfo info_;
  mutable Clock clock_{*this};
  mutable LockupWatch lockup_watch_;
};

}  // namespace r600cl::winsys
