// What all the clEnqueue calls share.
#pragma once

#include <CL/cl.h>

#include "runtime/core/queue/command.h"
#include "runtime/core/queue/queue.h"

namespace r600cl::runtime {

// The last three parameters of an enqueue, and whether it blocks.
struct Ordering {
  cl_uint wait_count = 0;
  const cl_event* waits = nullptr;
  cl_event* event_ret = nullptr;
  cl_bool blocking = CL_FALSE;
};

// Checks the wait list and enqueues the command. If it blocks, throws when the command fails.
Ref<Event> enqueue(Queue& queue, cl_command_type type, Command command, const Ordering& ordering);

}  // namespace r600cl::runtime
