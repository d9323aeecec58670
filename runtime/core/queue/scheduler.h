// Moves a context's commands from its queues to its devices, and finishes their events. It is the
// upper of two queueing layers: it resolves OpenCL's dependencies, and the Submitter below each
// Engine only keeps order. Locks nest as the calls do: the scheduler's, the engine's, the
// submitter's.
//
// A command goes to its device's engine on the caller's thread if it can. An engine keeps order, so
// events of the same device are no reason to wait. A queue holds a command back only for a user
// event, another device, host memory that a read has yet to fill, or a launch that prints. The
// events that it waits for then wake it, so the cost of an event does not grow with the queues that
// stall.
//
// Whoever waits for an event, or asks about it, retires what has finished. A watcher thread for
// each device does so when a callback or a held command depends on it; most programs never start
// one.
//
// A failed command fails those that wait for its event, and those behind it in its queue at that
// moment. Later commands run as usual.
#pragma once

#include <condition_variable>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "runtime/core/queue/command.h"
#include "runtime/core/queue/queue.h"
#include "runtime/core/queue/thread.h"
#include "runtime/core/queue/timeline.h"

namespace r600cl::runtime {

class Scheduler : public std::enable_shared_from_this<Scheduler> {
 public:
  explicit Scheduler(std::span<Device* const> devices);

  // Engines are thread-safe, so this needs no lock.
  Engine& engine(size_t device) { return timelines_[device].engine(); }

  // If this throws, the command is not enqueued.
  void enqueue(Event& event, Command& command);

  // These give the event's status.
  cl_int wait(Event& event) noexcept;
  cl_int poll(Event& event) noexcept;

  // Gives the error of a command that the device failed, if the application has not seen it.
  cl_int finish(Queue& queue) noexcept;

  // Sees to it that the queue's commands run and are retired without further calls.
  void drain(Queue& queue) noexcept;

  void add_callback(Event& event, cl_int status, EventCallback function, void* user_data);

  // False if the event had finished already.
  bool finish_user_event(Event& event, cl_int status) noexcept;

  // Ends the threads.
  void close() noexcept;

 private:
  class Lock;

  u64 now_ns(const Queue& queue) const { return timelines_[queue.device_index()].gpu().now_ns(); }
  Event* try_submit(Event& event, Command& command);
  void hold(Event& event, Command& command, Event* obstacle);
  void submit_held(Lock& lock, Queue& queue) noexcept;
  void finish_event(Event& event, cl_int status) noexcept;
  void wake_waiters(Event& event) noexcept;
  void fail_held(Lock& lock, Queue& queue, cl_int status_of_first) noexcept;
  bool retire(Lock& lock, Timeline& timeline) noexcept;
  void advance(Lock& lock) noexcept;
  void await(Lock& lock, Timeline& timeline, Ticket ticket) noexcept;

  void start_watchers();
  void wake_watchers() noexcept;
  void watch(Timeline& timeline) noexcept;

  std::mutex mutex_;
  std::condition_variable changed_;  // an event's status
  std::condition_variable watched_;  // a timeline has something for its watcher
  std::deque<Timeline> timelines_;
  std::vector<Thread> watchers_;  // one for each timeline
  std::list<Queue*> woken_;       // for advance() to try again; empty outside the lock
  bool closing_ = false;
};

}  // namespace r600cl::runtime
