#include "runtime/api/enqueue.h"

#include "runtime/api/entry.h"
#include "runtime/core/queue/scheduler.h"

namespace r600cl::runtime {
namespace {

void add_waits(WaitList& waits, const Context& context, const Ordering& ordering) {
  require((ordering.wait_count == 0) == (ordering.waits == nullptr), CL_INVALID_EVENT_WAIT_LIST,
          "the wait list and its length disagree");
  for (const cl_event handle : std::span(ordering.waits, ordering.wait_count)) {
    Ref<Event> event = find<Event>(handle);
    require(static_cast<bool>(event), CL_INVALID_EVENT_WAIT_LIST,
            "an entry of the wait list is NULL, released, or not an event");
    require(&event->context() == &context, CL_INVALID_CONTEXT,
            "an event of the wait list belongs to another context");
    waits.push_back(std::move(event));
  }
}

}  // namespace

Ref<Event> enqueue(Queue& queue, cl_command_type type, Command command, const Ordering& ordering) {
  Context& context = queue.context();
  add_waits(command.waits, context, ordering);
  Ref<Event> event = make<Event>(queue, type);
  if (ordering.event_ret != nullptr) event->publish();  // now, while failing is still harmless
  context.scheduler().enqueue(*event, command);

  if (ordering.blocking != CL_FALSE) {
    const cl_int status = context.scheduler().wait(*event);
    context.callbacks().wait_for_due();
    require(status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, status,
            "an event that the command waited for has failed");
    require(status == CL_COMPLETE, status, "the device did not carry out the command");
  }
  if (ordering.event_ret != nullptr) *ordering.event_ret = hand_out(event);
  return event;
}

}  // namespace r600cl::runtime
