// The thread that works through one ring.
//
// Linux gives a ring a tenth of a second to pass its test, which a busy host may not grant to a
// thread. So the register write that starts the ring returns only when the ring is empty, or has
// come to something that may take long. Only the latter overlaps with the processor's work.
#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "simulator/processor/options.h"

namespace r600cl::sim::pci {

class RingThread {
 public:
  // `step` carries out one packet. If it throws, the reason is reported and the ring hangs.
  RingThread(const Options& options, std::function<bool()> has_work, std::function<void()> step);
  ~RingThread();

  // For the bus's thread.
  void wake();
  void reset();  // abandons the packet in hand and ends a hang; there must be no more work
  bool is_hung() const { return hung_; }

  // For `step`.
  void hang() { hung_ = true; }
  void release_bus();  // the rest of this packet may take long
  const std::atomic<bool>& cancelled() const { return cancelled_; }

 private:
  enum class State : u8 { Idle, Quick, Slow };

  bool can_step() const { return !hung_ && !cancelled_ && has_work_(); }
  void run();

  const Options& options_;
  std::function<bool()> has_work_;
  std::function<void()> step_;

  std::mutex mutex_;
  std::condition_variable changed_;
  State state_ = State::Idle;
  bool closing_ = false;
  std::atomic<bool> hung_ = false;
  std::atomic<bool> cancelled_ = false;
  std::thread thread_;
};

}  // namespace r600cl::sim::pci
