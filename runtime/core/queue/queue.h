#pragma once

#include <list>

#include <CL/cl.h>

#include "runtime/core/context.h"
#include "runtime/core/queue/command.h"
#include "runtime/core/queue/event.h"

namespace r600cl::runtime {

// A queue runs its commands in order, whatever its properties allow. Its context's scheduler does
// the work.
class Queue : public InContext<Kind::Queue, cl_command_queue> {
 public:
  struct Held {
    Ref<Event> event;
    Command command;
    std::shared_ptr<Waiter> waiter;
  };

  // Guarded by the scheduler's lock.
  struct State {
    std::list<Held> held;     // the first cannot be submitted yet, and the others are behind it
    std::list<Queue*> entry;  // for the scheduler's list of woken queues; empty while it is there
    Ticket last_submitted;
    cl_int unreported_failure = CL_SUCCESS;  // for clFinish, if no other call tells of it first
  };

  Queue(Context& context, size_t device_index, cl_command_queue_properties properties,
        std::vector<cl_properties> property_list)
      : InContext(context),
        device_index_(device_index),
        properties_(properties),
        property_list_(std::move(property_list)),
        state_{.entry{this}} {}

  size_t device_index() const { return device_index_; }
  Device& device() const { return *context().devices()[device_index_]; }
  cl_command_queue_properties properties() const { return properties_; }
  std::span<const cl_properties> property_list() const { return property_list_; }
  bool is_profiling() const { return (properties_ & CL_QUEUE_PROFILING_ENABLE) != 0; }
  State& state() { return state_; }

  // Commands that are held back need none: each is sent as soon as it is let go.
  void flush() const noexcept { context().engine(device_index_).flush(); }

 private:
  void abandoned() noexcept override;

  size_t device_index_;
  cl_command_queue_properties properties_;
  std::vector<cl_properties> property_list_;
  State state_;
};

}  // namespace r600cl::runtime
