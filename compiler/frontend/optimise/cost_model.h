// What LLVM's passes need to know of these chips. Its own R600 target is not asked: that describes
// what its back end can do, and may leave LLVM one day.
#pragma once

#include <llvm/Analysis/TargetTransformInfo.h>

namespace r600cl::frontend {

llvm::TargetIRAnalysis cost_model();

}  // namespace r600cl::frontend
