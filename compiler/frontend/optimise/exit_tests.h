// Linear function test replacement, in reverse: turns a loop's test for equality into one of order.
//
//   if (n >= 8) do i += 8; while (i != (n & ~7));    =>    ... while (i < (n & ~7));
//
// Both end at the same iteration, as the conditions that lead to the loop keep the counter from
// starting beyond its bound. Only the second can be counted without knowing those conditions, which
// the back end does not. LLVM's unrolling makes loops of the first kind.
#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

void widen_exit_tests(llvm::Function& function);

}  // namespace r600cl::frontend
