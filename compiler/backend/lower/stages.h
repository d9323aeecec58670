// Control-flow flattening: cuts ifs and loops into stages, in program order.
//
// Each work-item has a number that says which stage it is to run next, and each stage stands in an
// if on that number. If the root is a loop, one loop goes round all the stages. Values that cross
// stages go through new private arrays, which the caller has promote_arrays turn into phis. All of
// those are live round that loop, so values share them where they can.
//
// A work-item that comes to a barrier leaves that loop. A second loop around it holds the only
// barrier, so a wavefront arrives there once, when none of its lanes has anything else to do.
#pragma once

#include <functional>

#include "compiler/backend/ir/function.h"

namespace r600cl::backend {

// Is offered each node inside what is being cut. It either appends the node, or code that does the
// same, to the stage; or gives false to have it cut too. Only a root that is a loop lets loops
// and barriers be.
using KeepWhole = std::function<bool(ir::Node& node, ir::Region& stage)>;

// Appends to `out` what replaces `root`, an if or a loop.
void cut_into_stages(ir::Function& function, ir::Node& root, ir::Region& out,
                     const KeepWhole& keep_whole);

}  // namespace r600cl::backend
