// The order of one device's work in a context: the device's engine, and the commands that the
// engine has taken and that are not known to have finished. All the queues of the device feed it.
// Guarded by the scheduler's lock.
#pragma once

#include <list>
#include <optional>

#include "runtime/core/memory/box_tree.h"
#include "runtime/core/memory/host_memory.h"
#include "runtime/core/memory/region.h"
#include "runtime/core/printf/buffer.h"
#include "runtime/core/queue/event.h"
#include "runtime/gpu/engine.h"

namespace r600cl::runtime {

class Timeline {
 public:
  // The host memory that a read has yet to fill.
  struct HostRead : BoxNode {
    Event* event;
  };

  struct InFlight {
    Ref<Event> event;
    HostMemory host_memory;
    WaitList waits;  // earlier on this timeline; if one of them fails, so does this
    std::optional<HostRead> read;
    std::unique_ptr<PrintfBuffer> printf_buffer;
  };

  Timeline(size_t index, std::shared_ptr<const Gpu> gpu)
      : index_(index), gpu_(std::move(gpu)), engine_(gpu_) {}

  size_t index() const { return index_; }
  const Gpu& gpu() const { return *gpu_; }
  Engine& engine() { return engine_; }

  // Takes the wait list, unless it throws.
  void submit(const GpuCommand& work, Event& event, const HostMemory& host_memory, WaitList& waits,
              std::unique_ptr<PrintfBuffer> printf_buffer = nullptr);
  Ref<Event> submit_internal(const GpuCommand& work, const HostMemory& host_memory);

  // An engine may take a write's bytes early, so a write from memory that a read has yet to fill
  // must be held back. Gives the event of such a read, or null.
  Event* conflicting_read(const GpuCommand& work) const;

  // To bound their memory, only one launch with a printf buffer is in flight. Its event, or null.
  Event* printing_launch() const { return printing_launch_; }

  // Moves the oldest command to the end of `retired`, if the engine knows that it is done, and
  // prints its output.
  Progress retire_oldest(std::list<InFlight>& retired) noexcept;

  bool has_retired(Ticket ticket) const { return in_flight_.empty() || ticket < oldest(); }
  Ticket oldest() const { return in_flight_.front().event->ticket(); }

  // Asks for a command to be retired as soon as it is done, though nobody waits for it.
  void watch(Ticket ticket) { watched_ = std::max(watched_, ticket); }
  bool is_watched() const { return !has_retired(watched_); }

 private:
  size_t index_;
  std::shared_ptr<const Gpu> gpu_;
  std::list<InFlight> in_flight_;
  BoxTree host_reads_;
  Event* printing_launch_ = nullptr;
  Ticket watched_;
  Engine engine_;  // last, as its destructor waits for what uses the host memory above
};

}  // namespace r600cl::runtime
