// Exit test canonicalisation, the reverse of LLVM's linear function test replacement.
//
//   for (i = 0; i != n; ++i)   =>   for (i = 0; i < n; ++i)
//
// LLVM ends a counted loop on equality. Where the counter is known to start on the near side of its
// bound, an inequality says the same, and tells our own analysis what it could not see.
#pragma once

namespace llvm {
class Loop;
class ScalarEvolution;
}  // namespace llvm

namespace r600cl::backend {

void order_exit_test(const llvm::Loop& loop, llvm::ScalarEvolution& evolution);

}  // namespace r600cl::backend
