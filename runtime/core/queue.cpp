#include "runtime/core/queue.h"

#include "runtime/core/scheduler.h"

namespace r600cl::runtime {

void Queue::abandoned() noexcept { context().scheduler().drain(*this); }

}  // namespace r600cl::runtime
