// LLVM's passes, in an order that suits a kernel in which everything is inlined.
#pragma once

#include <string_view>

#include "support/types.h"

namespace r600cl::frontend {

enum class Pipeline : u8 {
  Split,          // variables to registers, and nothing else
  Promote,        // variables to registers; enough to carry constants to their uses
  Simplify,       // to scalar arithmetic in canonical form
  Unroll,         // loops with a constant trip count, and the private arrays that this frees
  Eliminate,      // redundant and dead work
  Tidy,           // after the library's replacements have been inlined
  Structure,      // no switch
  MakeReducible,  // one entry to each loop
};

// As for `opt -passes=`.
std::string_view passes_of(Pipeline pipeline);

}  // namespace r600cl::frontend
