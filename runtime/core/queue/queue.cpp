#include "runtime/core/queue/queue.h"

#include "runtime/core/queue/scheduler.h"

namespace r600cl::runtime {

void Queue::abandoned() noexcept { context().scheduler().drain(*this); }

}  // namespace r600cl::runtime
