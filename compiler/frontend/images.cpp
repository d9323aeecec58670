#include "compiler/frontend/images.h"

#include <llvm/IR/PatternMatch.h>

#include "compiler/binary/abi.h"
#include "compiler/frontend/error.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

// A handle is one of these bits, with an argument's index or a constant's sampler_bits below it.
constexpr u32 kArgumentHandle = 1 << 16;
constexpr u32 kConstantHandle = 1 << 17;

u32 handle_of(llvm::Value* value) {
  using namespace llvm::PatternMatch;
  if (const auto* cast = llvm::dyn_cast<llvm::ConstantExpr>(value)) value = cast->getOperand(0);
  u64 handle = 0;
  if (!match(value, m_ConstantInt(handle)) || (handle & (kArgumentHandle | kConstantHandle)) == 0) {
    throw ProgramError("which image or sampler is used must be known when the kernel is compiled");
  }
  return handle;
}

llvm::Constant* make_handle(llvm::Type* type, u32 handle) {
  return llvm::ConstantExpr::getIntToPtr(
      llvm::ConstantInt::get(llvm::Type::getInt32Ty(type->getContext()), handle), type);
}

llvm::Value* texels_of(Kernel& kernel, const compiler::Argument& image) {
  return llvm::find_if(kernel.function->args(), [&](const llvm::Argument& parameter) {
    return parameter_offset(parameter) == image.offset + offsetof(compiler::ImageRecord, base);
  });
}

llvm::Value* answer(Kernel& kernel, Intrinsic question, llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  const u32 handle = handle_of(call.getArgOperand(0));
  if (question == Intrinsic::SamplerSlot) return builder.getInt32(handle);
  if (question == Intrinsic::SamplerIsArgument) return builder.getInt32(handle & kArgumentHandle);
  if ((handle & kConstantHandle) != 0) return builder.getInt32(handle - kConstantHandle);

  const compiler::Argument& argument = kernel.info.arguments.at(handle - kArgumentHandle);
  switch (question) {
    case Intrinsic::ImageRecord: return builder.getInt32(argument.offset);
    case Intrinsic::ImageResource: return builder.getInt32(argument.slot);
    case Intrinsic::ImageTexels: return texels_of(kernel, argument);
    default: return create_parameter(builder, builder.getInt32(argument.offset));
  }
}

compiler::SamplerSlot slot_for(u32 handle) {
  using namespace compiler::sampler_bits;
  if ((handle & kArgumentHandle) != 0) return {.argument = handle - kArgumentHandle};
  const u32 filter = (handle & kFilterLinear) != 0 ? kFilterLinear : kFilterNearest;
  return {.bits = (handle & (kNormalized | kAddressMask)) | filter};
}

}  // namespace

llvm::Constant* argument_handle(llvm::Type* type, unsigned argument_index) {
  return make_handle(type, kArgumentHandle + argument_index);
}

void resolve_handles(Kernel& kernel) {
  for (const auto& [intrinsic, call] : intrinsic_calls(*kernel.function)) {
    if (intrinsic != Intrinsic::SamplerConstant) continue;
    const auto& bits = llvm::cast<llvm::ConstantInt>(*call->getArgOperand(0));
    replace(*call, make_handle(call->getType(), kConstantHandle + u8(bits.getZExtValue())));
  }
  for (const auto& [intrinsic, call] : intrinsic_calls(*kernel.function)) {
    if (intrinsic >= Intrinsic::ImageRecord && intrinsic <= Intrinsic::SamplerBits) {
      replace(*call, answer(kernel, intrinsic, *call));
    }
  }
}

void assign_samplers(Kernel& kernel) {
  constexpr unsigned kSamplerOperand = 1;
  std::vector<compiler::SamplerSlot>& slots = kernel.info.samplers;
  for (const auto& [intrinsic, call] : intrinsic_calls(*kernel.function)) {
    if (intrinsic != Intrinsic::TextureSample) continue;
    llvm::Use& operand = call->getArgOperandUse(kSamplerOperand);
    const compiler::SamplerSlot slot = slot_for(handle_of(operand));
    const size_t position = llvm::find(slots, slot) - slots.begin();
    if (position == slots.size()) slots.push_back(slot);
    operand.set(llvm::ConstantInt::get(operand->getType(), position));
  }
  if (slots.size() > compiler::kSamplerSlots) {
    throw ProgramError(fmt::format("kernel '{}' uses {} different samplers; the device has {}",
                                   kernel.info.name, slots.size(), compiler::kSamplerSlots));
  }
}

}  // namespace r600cl::frontend
