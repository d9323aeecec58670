// The functions and address spaces of compiler/library/intrinsics.h, as the passes see them.
#pragma once

#include <optional>

#include <llvm/IR/IRBuilder.h>

#include "compiler/binary/program.h"
#include "support/types.h"

namespace r600cl::frontend {

inline constexpr unsigned kPrivateSpace = 0;
inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kConstantSpace = 2;
inline constexpr unsigned kLocalSpace = 3;
inline constexpr unsigned kGenericSpace = 4;    // only in Clang's null pointers
inline constexpr unsigned kParameterSpace = 7;  // constant buffer 0, until its loads are lowered

inline constexpr u64 kWidestAccess = 16;  // bytes in one fetch or store

// On a kernel's parameter, or the variable that stands for a __local argument.
inline constexpr llvm::StringLiteral kOffsetAttribute = "r600-offset";
u32 parameter_offset(const llvm::Argument& parameter);

enum class Intrinsic : u8 {
  Parameter,
  LocalId,
  GroupId,
  Barrier,
  Fence,
  Recip,
  Rsqrt,
  Sqrt,
  Exp2,
  Log2,
  Sin,
  Cos,
  Fract,
  FromHalf,
  MulUint24,
  MulInt24,
  TextureLoad,
  TextureSample,
  HasFma,
  ImageRecord,
  ImageResource,
  ImageTexels,
  SamplerSlot,
  SamplerIsArgument,
  SamplerBits,
  SamplerConstant,  // Clang's own, for a sampler in the source
  ArgumentHandle,   // an image or a sampler that is the kernel's argument
};

std::optional<Intrinsic> find_intrinsic(llvm::StringRef function_name);

struct IntrinsicCall {
  Intrinsic intrinsic;
  llvm::CallInst* call;
};

// A copy, so that the function may be changed while it is walked.
std::vector<IntrinsicCall> intrinsic_calls(llvm::Function& function);

// Tells LLVM what the intrinsic may do.
void describe_intrinsic(llvm::Function& declaration, Intrinsic intrinsic);

llvm::Value* create_parameter(llvm::IRBuilder<>& builder, llvm::Value* offset);

inline void replace(llvm::Instruction& old, llvm::Value* value) {
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

}  // namespace r600cl::frontend
