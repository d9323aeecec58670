#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/context.h"
#include "runtime/core/queue/callbacks.h"
#include "runtime/gpu/engine.h"

namespace r600cl::runtime {

class Timeline;
class Queue;

using EventCallback = void(CL_CALLBACK*)(cl_event event, cl_int status, void* user_data);

// By the device's clock.
struct EventTimes {
  u64 queued_ns = 0;
  u64 submitted_ns = 0;
  Interval run;
};

// How an event finds a held command that waits for it. It may outlive the command.
struct Waiter {
  Queue* queue = nullptr;   // null once the command has left it
  bool saw_failure = true;  // the command's wait list must be searched for one
};

// A command's event is CL_QUEUED while its queue holds it back, CL_SUBMITTED once an engine has it,
// and then complete or failed. Only the scheduler changes an event, under its lock.
class Event : public InContext<Kind::Event, cl_event> {
 public:
  Event(Queue& queue, cl_command_type type);
  explicit Event(Context& context);  // a user event
  Event();                           // of a transfer that the driver makes for itself
  ~Event() override;

  Queue* queue() const { return queue_.get(); }
  cl_command_type type() const { return type_; }
  bool is_internal() const { return type_ == 0; }

  cl_int status() const { return status_.load(std::memory_order_acquire); }
  bool finished() const { return status() <= CL_COMPLETE; }
  bool failed() const { return status() < CL_COMPLETE; }

  bool is_timed() const { return timed_; }
  EventTimes& times() { return times_; }

  // Null until the command is submitted.
  Timeline* timeline() const { return timeline_; }
  Ticket ticket() const { return ticket_; }

  void submit(Timeline& timeline, Ticket ticket) noexcept;
  void finish(cl_int status) noexcept;

  // To be told when the status changes.
  std::vector<std::shared_ptr<Waiter>>& waiters() { return waiters_; }

  // `status` is CL_SUBMITTED, CL_RUNNING or CL_COMPLETE.
  void add_callback(cl_int status, EventCallback function, void* user_data);

 private:
  void post_due_callbacks() noexcept;

  Ref<Queue> queue_;
  cl_command_type type_ = 0;
  std::atomic<cl_int> status_ = CL_QUEUED;
  bool timed_ = false;
  EventTimes times_;
  Timeline* timeline_ = nullptr;
  Ticket ticket_;
  std::vector<std::shared_ptr<Waiter>> waiters_;
  CallbackList on_submitted_;
  CallbackList on_finished_;
};

using WaitList = std::vector<Ref<Event>>;

// CL_SUCCESS, or the status that a command gets because one of these events has failed.
cl_int inherited_failure(const WaitList& events) noexcept;

}  // namespace r600cl::runtime
