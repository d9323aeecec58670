#include "runtime/core/queue/queue.h"

#include "runtime/api/answer.h"
#include "runtime/api/enqueue.h"
#include "runtime/api/entry.h"
#include "runtime/api/platform.h"
#include "runtime/api/properties.h"
#include "runtime/core/queue/scheduler.h"

namespace r600cl::runtime {
namespace {

Ref<Queue> create_queue(Context& context, cl_device_id device,
                        cl_command_queue_properties properties,
                        std::vector<cl_properties> list = {}) {
  const size_t index = checked_device(context, device);
  require((properties & ~kQueueProperties) == 0, CL_INVALID_VALUE,
          "there is no such property of a queue");
  return make<Queue>(context, index, properties, std::move(list));
}

}  // namespace

extern "C" {

cl_command_queue clCreateCommandQueue(cl_context handle, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_queue(context, device, properties);
  });
}

cl_command_queue clCreateCommandQueueWithProperties(cl_context handle, cl_device_id device,
                                                    const cl_queue_properties* list,
                                                    cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    const PropertyList given(list, {CL_QUEUE_PROPERTIES, CL_QUEUE_SIZE}, CL_INVALID_VALUE);
    const cl_command_queue_properties properties = given.value_or(CL_QUEUE_PROPERTIES, 0);
    require((properties & CL_QUEUE_ON_DEVICE) == 0, CL_INVALID_QUEUE_PROPERTIES,
            "the device has no queues of its own");
    require(given.find(CL_QUEUE_SIZE) == nullptr, CL_INVALID_VALUE,
            "only a queue on the device has a size");
    return create_queue(context, device, properties, given.words());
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
      case CL_QUEUE_PROPERTIES_ARRAY: return answer.list<cl_properties>(queue.property_list());
      case CL_QUEUE_DEVICE_DEFAULT: return answer.as<cl_command_queue>(nullptr);
      case CL_QUEUE_SIZE: fail(CL_INVALID_COMMAND_QUEUE, "only a queue on the device has a size");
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

// As commands run in order, markers, barriers and waits are all one thing.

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
