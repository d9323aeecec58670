// The IR as text, for R600CL_DEBUG=ir and for tests. docs/internals/back-end.md has the syntax.
//
//   %0 = local_id.x
//   %1 = LSHL_INT %0, 2
//   %2, %3 = fetch.32 c[9] resource=1 offset=16 invariant
//   %9 = loop (%4 = 0, %5 = %2) {
//     break SETGE_UINT %4, %3 (%5)
//     %7 = if SETGT_DX10 |%5|, 1.0 {
//       %6 = MUL_IEEE -%5, 0.5
//     } (%6) else {
//     } (%5)
//     %8 = ADD_INT %4, 1
//   } (%8, %7)
//   rat.STORE_RAW %0, %9 cacheless
//   lds.WRITE %1, undef
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "compiler/backend/ir/function.h"

namespace r600cl::backend::ir {

// Values are numbered in the order of their definitions, so equal functions print alike.
std::string print(const Function& function);
// With the values' own ids.
std::string print(const Instruction& instruction);

class ParseError : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

// Values may have any name, and ';' ends a line too. Does not validate. Throws ParseError.
Function parse(std::string_view text);

}  // namespace r600cl::backend::ir
