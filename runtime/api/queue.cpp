#include "runtime/core/queue/queue.h"

#include "runtime/api/answer.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/core/queue/scheduler.h"

namespace r600cl::runtime {
namespace {

Ref<Queue> create_queue(Context& context, cl_device_id device,
                        cl_command_queue_properties properties) {
  const size_t index = checked_device(context, device);
  require((properties & ~(CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) == 0,
          CL_INVALID_VALUE, "there is no such property of a queue");
  require((properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0, CL_INVALID_QUEUE_PROPERTIES,
          "the device has in-order queues only");
  return make<Queue>(context, index, properties);
}

}  // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_queue(context, device, properties);
  });
}

// From OpenCL 2.0, whose headers steer programs to it whatever the device.
cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device,
                                                    const cl_queue_properties* list,
                                                    cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    const bool any = list != nullptr && list[0] != 0;
    require(!any || (list[0] == CL_QUEUE_PROPERTIES && list[2] == 0), CL_INVALID_VALUE,
            "the only property that a queue takes is CL_QUEUE_PROPERTIES");
    return create_queue(context, device, any ? list[1] : 0);
  });
}

cl_int clRetainCommandQueue(cl_command_queue queue) { return retain<Queue>(queue); }

cl_int clReleaseCommandQueue(cl_command_queue handle) {
  if (const Ref<Queue> queue = find<Queue>(handle); queue && !queue->is_inherited()) queue->flush();
  return release<Queue>(handle);
}

cl_int clGetCommandQueueInfo(cl_command_queue handle, cl_command_queue_info name, size_t size,
                             void* value, size_t* size_ret) {
  return with<Queue>(handle, [&](Queue& queue) {
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_QUEUE_CONTEXT: return answer.as<cl_context>(queue.context().handle());
      case CL_QUEUE_DEVICE: return answer.as<cl_device_id>(queue.device().handle());
      case CL_QUEUE_REFERENCE_COUNT: return answer.as<cl_uint>(queue.reference_count());
      case CL_QUEUE_PROPERTIES: return answer.as<cl_command_queue_properties>(queue.properties());
      default: Answer::unknown();
    }
  });
}

cl_int clFlush(cl_command_queue handle) {
  return with<Queue>(handle, [](Queue& queue) { queue.flush(); });
}

cl_int clFinish(cl_command_queue handle) {
  return with<Queue>(handle, [](Queue& queue) {
    const cl_int failure = queue.context().scheduler().finish(queue);
    queue.context().callbacks().wait_for_due();
    require(failure == CL_SUCCESS, failure, "the device did not carry out one of the commands");
  });
}

// In an in-order queue, markers, barriers and waits are all one thing.

cl_int clEnqueueMarker(cl_command_queue handle, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    require(event != nullptr, CL_INVALID_VALUE, "there is no place for the marker's event");
    enqueue(queue, CL_COMMAND_MARKER, {}, {.event_ret = event});
  });
}

cl_int clEnqueueBarrier(cl_command_queue handle) {
  return with<Queue>(handle, [](Queue&) {});
}

cl_int clEnqueueWaitForEvents(cl_command_queue handle, cl_uint count, const cl_event* events) {
  return with<Queue>(handle, [&](Queue& queue) {
    require(count != 0 && events != nullptr, CL_INVALID_VALUE, "no event is given");
    for (const cl_event event : std::span(events, count)) checked<Event>(event);
    enqueue(queue, CL_COMMAND_BARRIER, {}, {count, events});
  });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue handle, cl_uint wait_count,
                                   const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    enqueue(queue, CL_COMMAND_MARKER, {}, {wait_count, waits, event});
  });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue handle, cl_uint wait_count,
                                    const cl_event* waits, cl_event* event) {
  return with<Queue>(handle, [&](Queue& queue) {
    enqueue(queue, CL_COMMAND_BARRIER, {}, {wait_count, waits, event});
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
