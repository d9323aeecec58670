#include "compiler/frontend/abi/images.h"

#include "compiler/abi/abi.h"
#include "compiler/frontend/error.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

// A handle is one of these bits, with an argument's index or a constant's sampler_bits below it.
constexpr u32 kArgumentHandle = 1 << 16;
constexpr u32 kConstantHandle = 1 << 17;

// Of an image, a sampler, or the number that has taken a sampler's place.
u32 handle_of(llvm::Value* value) {
  if (const auto* number = llvm::dyn_cast<llvm::ConstantInt>(value)) return number->getZExtValue();
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(value)) {
    const auto origin = find_intrinsic(call->getCalledOperand()->getName());
    if (origin == Intrinsic::ArgumentHandle)
      return kArgumentHandle + handle_of(call->getArgOperand(0));
    if (origin == Intrinsic::SamplerConstant)
      return kConstantHandle + u8(handle_of(call->getArgOperand(0)));
  }
  throw ProgramError("which image or sampler is used must be known when the kernel is compiled");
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

llvm::Value* argument_handle(llvm::IRBuilder<>& builder, llvm::Type* type,
                             unsigned argument_index) {
  // A declaration of its own, as each kind of image has another type. LLVM numbers the names.
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(type, {builder.getInt32Ty()}, false), llvm::Function::ExternalLinkage,
      "__r600_argument_handle", builder.GetInsertBlock()->getModule());
  describe_intrinsic(*function, Intrinsic::ArgumentHandle);
  return builder.CreateCall(function, {builder.getInt32(argument_index)});
}

void resolve_handles(Kernel& kernel) {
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
