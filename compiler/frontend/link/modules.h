// Modules as Clang makes them, before any pass: linking them, and the bitcode that binaries keep.
//
// Later releases lower that bitcode again, so everything that a build option decides must be in the
// module, and the names here never change.
#pragma once

#include <span>
#include <string>

#include <llvm/IR/Module.h>

namespace r600cl::frontend {

// An attribute of each function that was compiled with -cl-fp32-correctly-rounded-divide-sqrt.
inline constexpr llvm::StringLiteral kCorrectlyRounded = "r600cl-correctly-rounded";
// A module flag, which is 0 if all of the module was compiled with -cl-opt-disable.
inline constexpr llvm::StringLiteral kOptimizeFlag = "r600cl.optimize";
// Since Clang 21 a kernel's body is a function of its own, which other kernels call. Its name is
// this and the kernel's.
inline constexpr llvm::StringLiteral kKernelBodyPrefix = "__clang_ocl_kern_imp_";

bool is_kernel(const llvm::Function& function);
bool wants_optimizing(const llvm::Module& module);

// Takes one or more. Throws ProgramError.
std::unique_ptr<llvm::Module> link(std::span<const std::string> bitcodes,
                                   llvm::LLVMContext& context);

// For an executable: leaves the kernels and what they use, and only the kernels visible.
// Nothing then refers to a kernel, so each can be replaced as it is lowered.
void internalize(llvm::Module& module);

// Without the source's path, or the names of types and local values. With `is_executable`, also
// without those of the functions and variables, other than kernels, that the module defines.
std::string bitcode_of(const llvm::Module& module, bool is_executable);
// With all names and source lines, and so not for shipping.
std::string whole_bitcode_of(const llvm::Module& module);

}  // namespace r600cl::frontend
