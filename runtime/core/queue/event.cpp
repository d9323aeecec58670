#include "runtime/core/queue/event.h"

#include <algorithm>

#include "runtime/core/queue/queue.h"

namespace r600cl::runtime {

Event::Event(Queue& queue, cl_command_type type)
    : InContext(queue.context()), queue_(queue), type_(type), timed_(queue.is_profiling()) {}

Event::Event(Context& context)
    : InContext(context), type_(CL_COMMAND_USER), status_(CL_SUBMITTED) {}

Event::Event() = default;
Event::~Event() = default;

void Event::submit(Timeline& timeline, Ticket ticket) noexcept {
  timeline_ = &timeline;
  ticket_ = ticket;
  status_.store(CL_SUBMITTED, std::memory_order_release);
  post_due_callbacks();
}

void Event::finish(cl_int status) noexcept {
  // The clock is read in two ways, by the host and by the GPU, which round differently.
  times_.run.start_ns = std::max(times_.run.start_ns, times_.submitted_ns);
  times_.run.end_ns = std::max(times_.run.end_ns, times_.run.start_ns);
  status_.store(status, std::memory_order_release);
  post_due_callbacks();
}

void Event::add_callback(cl_int status, EventCallback function, void* user_data) {
  CallbackList added = context().callbacks().prepare(
      [=, this] { function(handle(), failed() ? this->status() : status, user_data); });
  // Nothing tells when a command starts, so CL_RUNNING is announced just ahead of its end.
  CallbackList& list = status == CL_SUBMITTED ? on_submitted_ : on_finished_;
  list.splice(status == CL_RUNNING ? list.begin() : list.end(), added);
  post_due_callbacks();
}

void Event::post_due_callbacks() noexcept {
  if (on_submitted_.empty() && on_finished_.empty()) return;
  if (status() <= CL_SUBMITTED) context().callbacks().post(on_submitted_, *this);
  if (finished()) context().callbacks().post(on_finished_, *this);
}

cl_int inherited_failure(const WaitList& events) noexcept {
  for (const Ref<Event>& event : events) {
    if (!event->failed()) continue;
    return event->is_internal() ? event->status() : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
  }
  return CL_SUCCESS;
}

}  // namespace r600cl::runtime
