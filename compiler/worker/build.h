// One build: the front end, a back end for each kernel, and the program binary.
#pragma once

#include "compiler/frontend/frontend.h"
#include "compiler/protocol/messages.h"

namespace r600cl::worker {

// Gives Built or Failed. `list` receives what R600CL_DEBUG asks for.
compiler::Message build(frontend::Frontend& frontend, compiler::Request request,
                        const frontend::Dump& list);

}  // namespace r600cl::worker
