// The limits of our leniency about pointers.
//
//   kernel void k(global long* sum) { atom_add(sum, 1); }
//
// Real programs pass incompatible pointers and mix pointers with integers, so Clang only warns of
// that. But then it would call the atom_add for int here, and add to half of the sum.
#pragma once

namespace clang {
class ASTContext;
}

namespace r600cl::frontend {

// Reports an error for each implicit conversion that gives an access another width, meaning or
// address space than the source shows.
void check_pointer_conversions(clang::ASTContext& ast);

}  // namespace r600cl::frontend
