// Spells out casts between vectors and integers whose width is no power of two.
//
//   bitcast <3 x i32> %v to <4 x i24>    becomes    shifts and ors for each of the four elements
//
// SROA makes such casts of a union in which a member starts inside a vector of three. LLVM 22's
// InstCombine takes the wider elements of any cast for a multiple of the narrower, and so picks the
// wrong bits. It also makes such a cast out of one from <3 x i8> to i24.
#pragma once

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

void expand_casts_of_odd_widths(llvm::Function& function);

}  // namespace r600cl::frontend
