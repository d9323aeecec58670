#include "compiler/frontend/intrinsics.h"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace r600cl::frontend {

u32 parameter_offset(const llvm::Argument& parameter) {
  const llvm::Attribute attribute =
      parameter.getParent()->getAttributes().getParamAttr(parameter.getArgNo(), kOffsetAttribute);
  return std::stoul(attribute.getValueAsString().str());
}

std::optional<Intrinsic> find_intrinsic(llvm::StringRef name) {
  if (size_t length = 0; name.consume_front("_Z") && !name.consumeInteger(10, length)) {
    name = name.take_front(length);
  }
  if (name == "__translate_sampler_initializer") return Intrinsic::SamplerConstant;
  if (!name.consume_front("__r600_")) return std::nullopt;
  return llvm::StringSwitch<std::optional<Intrinsic>>(name)
      .Case("parameter", Intrinsic::Parameter)
      .Case("local_id", Intrinsic::LocalId)
      .Case("group_id", Intrinsic::GroupId)
      .Case("barrier", Intrinsic::Barrier)
      .Case("fence", Intrinsic::Fence)
      .Case("recip", Intrinsic::Recip)
      .Case("rsqrt", Intrinsic::Rsqrt)
      .Case("sqrt", Intrinsic::Sqrt)
      .Case("exp2", Intrinsic::Exp2)
      .Case("log2", Intrinsic::Log2)
      .Case("sin", Intrinsic::Sin)
      .Case("cos", Intrinsic::Cos)
      .Case("fract", Intrinsic::Fract)
      .Case("from_half", Intrinsic::FromHalf)
      .Case("mul_uint24", Intrinsic::MulUint24)
      .Case("mul_int24", Intrinsic::MulInt24)
      .Case("texture_load", Intrinsic::TextureLoad)
      .Case("texture_sample", Intrinsic::TextureSample)
      .Case("has_fma", Intrinsic::HasFma)
      .Case("image_record", Intrinsic::ImageRecord)
      .Case("image_resource", Intrinsic::ImageResource)
      .Case("image_texels", Intrinsic::ImageTexels)
      .Case("sampler_slot", Intrinsic::SamplerSlot)
      .Case("sampler_is_argument", Intrinsic::SamplerIsArgument)
      .Case("sampler_bits", Intrinsic::SamplerBits)
      .StartsWith("argument_handle", Intrinsic::ArgumentHandle)
      .Default(std::nullopt);
}

std::vector<IntrinsicCall> intrinsic_calls(llvm::Function& function) {
  std::vector<IntrinsicCall> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
    if (callee == nullptr || callee->isIntrinsic()) continue;
    if (const auto intrinsic = find_intrinsic(callee->getName()))
      calls.push_back({*intrinsic, call});
  }
  return calls;
}

void describe_intrinsic(llvm::Function& declaration, Intrinsic intrinsic) {
  using llvm::Attribute;
  declaration.setAttributes({});
  declaration.setCallingConv(llvm::CallingConv::C);
  declaration.setDoesNotThrow();
  declaration.setWillReturn();
  // Merging two calls would turn their constant operands into a phi.
  declaration.addFnAttr(Attribute::NoMerge);
  if (intrinsic == Intrinsic::Barrier) declaration.setConvergent();
  if (intrinsic == Intrinsic::Barrier || intrinsic == Intrinsic::Fence) return;

  declaration.setDoesNotAccessMemory();
  declaration.setNoSync();
  // Defined values need no freeze, which would hide their ranges.
  if (intrinsic <= Intrinsic::GroupId) declaration.addRetAttr(Attribute::NoUndef);
  if (intrinsic != Intrinsic::TextureLoad && intrinsic != Intrinsic::TextureSample) {
    declaration.setSpeculatable();
  }
}

llvm::Value* create_parameter(llvm::IRBuilder<>& builder, llvm::Value* offset) {
  constexpr llvm::StringLiteral kName = "__r600_parameter";
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Function* function = module.getFunction(kName);
  if (function == nullptr) {
    auto* type = llvm::FunctionType::get(builder.getInt32Ty(), {builder.getInt32Ty()}, false);
    function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, kName, module);
    describe_intrinsic(*function, Intrinsic::Parameter);
  }
  return builder.CreateCall(function, {offset});
}

}  // namespace r600cl::frontend
