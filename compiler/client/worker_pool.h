// The process's workers. Each build has one to itself, so that threads do not wait for each other.
#pragma once

#include "compiler/client/worker.h"

namespace r600cl::compiler {

// Uses an idle worker, or starts one.
Reply build_in_worker(const Request& request);

}  // namespace r600cl::compiler
