// The functions and address spaces of compiler/library/intrinsics.h, as the passes see them.
#pragma once

#include <optional>

#include <llvm/IR/IRBuilder.h>

#include "compiler/abi/program.h"
#include "compiler/library/interface.h"
#include "support/types.h"

namespace r600cl::frontend {

using library::Intrinsic;
using library::kConstantSpace;
using library::kGlobalSpace;
using library::kLocalSpace;
using library::kOffsetAttribute;
using library::kPrivateSpace;

inline constexpr unsigned kGenericSpace = 4;    // only in Clang's null pointers
inline constexpr unsigned kParameterSpace = 7;  // constant buffer 0, until its loads are lowered

inline constexpr u64 kWidestAccess = 16;  // bytes in one fetch or store

// The value of its kOffsetAttribute.
u32 parameter_offset(const llvm::Argument& parameter);

std::optional<Intrinsic> find_intrinsic(llvm::StringRef function_name);

// Whether `value` is a call of one of these intrinsics of LLVM's.
bool calls(const llvm::Value* value, std::initializer_list<llvm::Intrinsic::ID> ids);

struct IntrinsicCall {
  Intrinsic intrinsic;
  llvm::CallInst* call;
};

// A copy, so that the function may be changed while it is walked.
std::vector<IntrinsicCall> intrinsic_calls(llvm::Function& function);

// Tells LLVM what the intrinsic may do.
void describe_intrinsic(llvm::Function& declaration, Intrinsic intrinsic);

llvm::Value* create_parameter(llvm::IRBuilder<>& builder, llvm::Value* offset);
void create_fence(llvm::IRBuilder<>& builder, u32 flags);

inline void replace(llvm::Instruction& old, llvm::Value* value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

}  // namespace r600cl::frontend
