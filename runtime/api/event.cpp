#include "runtime/core/queue/event.h"

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/core/queue/queue.h"
#include "runtime/core/queue/scheduler.h"

namespace r600cl::runtime {
namespace {

cl_int current_status(Event& event) {
  const cl_int status = event.context().scheduler().poll(event);
  if (status < CL_COMPLETE)
    event.context().callbacks().wait_for_due();  // lets the error callback run
  return status;
}

u64 time_of(const EventTimes& times, cl_profiling_info name) {
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return times.queued_ns;
    case CL_PROFILING_COMMAND_SUBMIT: return times.submitted_ns;
    case CL_PROFILING_COMMAND_START: return times.run.start_ns;
    case CL_PROFILING_COMMAND_COMPLETE:
    case CL_PROFILING_COMMAND_END: return times.run.end_ns;
    default: Answer::unknown();
  }
}

}  // namespace

extern "C" {

cl_event clCreateUserEvent(cl_context handle, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret,
                              [](Context& context) { return make<Event>(context); });
}

cl_int clSetUserEventStatus(cl_event handle, cl_int status) {
  return with<Event>(handle, [&](Event& event) {
    require(event.type() == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is not a user event");
    require(status <= CL_COMPLETE, CL_INVALID_VALUE, "the status must be CL_COMPLETE or negative");
    require(event.context().scheduler().finish_user_event(event, status), CL_INVALID_OPERATION,
            "the event's status has been set already");
    event.context().callbacks().wait_for_due();
  });
}

cl_int clRetainEvent(cl_event event) { return retain<Event>(event); }
cl_int clReleaseEvent(cl_event event) { return release<Event>(event); }

cl_int clWaitForEvents(cl_uint count, const cl_event* handles) {
  if (count == 0 || handles == nullptr) return CL_INVALID_VALUE;
  return with<Event>(handles[0], [&](Event& first) {
    Context& context = first.context();
    WaitList events;
    for (const cl_event handle : std::span(handles, count)) {
      events.push_back(checked_beside<Event>(first, handle));
    }
    // So that devices work at the same time, though they are waited for in turn.
    if (const size_t devices = context.devices().size(); devices > 1) {
      for (size_t i = 0; i < devices; ++i) context.engine(i).flush();
    }
    for (const Ref<Event>& event : events) context.scheduler().wait(*event);
    context.callbacks().wait_for_due();
    const cl_int failure = inherited_failure(events);
    require(failure == CL_SUCCESS, failure, "one of the events has failed");
  });
}

cl_int clSetEventCallback(cl_event handle, cl_int status, EventCallback function, void* user_data) {
  return with<Event>(handle, [&](Event& event) {
    require(function != nullptr, CL_INVALID_VALUE, "the callback is NULL");
    require(status == CL_COMPLETE || status == CL_RUNNING || status == CL_SUBMITTED,
            CL_INVALID_VALUE, "no callback can be set for that status");
    const bool due = event.finished();
    event.context().scheduler().add_callback(event, status, function, user_data);
    if (due) event.context().callbacks().wait_for_due();
  });
}

cl_int clGetEventInfo(cl_event handle, cl_event_info name, size_t size, void* value,
                      size_t* size_ret) {
  return with<Event>(handle, [&](Event& event) {
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_EVENT_COMMAND_QUEUE:
        return answer.as<cl_command_queue>(event.queue() ? event.queue()->handle() : nullptr);
      case CL_EVENT_CONTEXT: return answer.as<cl_context>(event.context().handle());
      case CL_EVENT_COMMAND_TYPE: return answer.as<cl_command_type>(event.type());
      case CL_EVENT_COMMAND_EXECUTION_STATUS: return answer.as<cl_int>(current_status(event));
      case CL_EVENT_REFERENCE_COUNT: return answer.as<cl_uint>(event.reference_count());
      default: Answer::unknown();
    }
  });
}

cl_int clGetEventProfilingInfo(cl_event handle, cl_profiling_info name, size_t size, void* value,
                               size_t* size_ret) {
  return with<Event>(handle, [&](Event& event) {
    require(event.is_timed(), CL_PROFILING_INFO_NOT_AVAILABLE,
            "the event is not from a queue with CL_QUEUE_PROFILING_ENABLE");
    require(current_status(event) == CL_COMPLETE, CL_PROFILING_INFO_NOT_AVAILABLE,
            "the command has not completed");
    Answer(size, value, size_ret).as<cl_ulong>(time_of(event.times(), name));
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
