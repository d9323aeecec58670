// The graphics ring. It carries out Linux's own packets, and gives each program's command
// buffer to the command processor.
#pragma once

#include "simulator/pci/ring_thread.h"
#include "simulator/pci/shared_units.h"
#include "simulator/processor/command_processor.h"

namespace r600cl::sim::pci {

struct Statistics {
  u64 submissions = 0;
  u64 longest_nanoseconds = 0;  // modelled
  u64 resets = 0;               // that ended a hang
};

class GraphicsRing {
 public:
  explicit GraphicsRing(SharedUnits& card);

  void wake() { thread_.wake(); }
  bool is_hung() const { return thread_.is_hung(); }

  // Halts and empties the ring. The end of a hang costs the contents of VRAM.
  void reset();

  const Clock& clock() const { return clock_; }
  Statistics statistics() const { return {submissions_, longest_nanoseconds_, resets_}; }

 private:
  bool has_work() const;
  void step();
  void execute(const hw::pm4::PacketView& packet);
  void set_config_registers(const hw::pm4::PacketView& packet);
  void set_registers(u32 address, hw::pm4::BodyView values);
  void write_fence(hw::pm4::BodyView body);
  void use_semaphore(hw::pm4::BodyView body);
  void run_indirect_buffer(hw::pm4::BodyView body);
  void update_rules();
  void run_submission(std::span<const u32> words);

  SharedUnits& card_;
  Options options_;  // the card's, with the rule that the guest allows
  Clock clock_;
  std::atomic<u64> submissions_ = 0;
  std::atomic<u64> longest_nanoseconds_ = 0;
  std::atomic<u64> resets_ = 0;
  std::optional<CommandProcessor> processor_;
  bool recovering_ = false;  // from the reset after a hang until Linux tests the ring
  RingThread thread_;        // last, as it uses all the above
};

}  // namespace r600cl::sim::pci
