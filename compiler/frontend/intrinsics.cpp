#include "compiler/frontend/intrinsics.h"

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
  if (name.starts_with("__r600_argument_handle")) return Intrinsic::ArgumentHandle;
  const library::IntrinsicInfo* info = library::intrinsic_named(name);
  return info != nullptr ? std::optional(info->intrinsic) : std::nullopt;
}

bool calls(const llvm::Value* value, std::initializer_list<llvm::Intrinsic::ID> ids) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
  return call != nullptr && llvm::is_contained(ids, call->getIntrinsicID());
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
  if (llvm::is_contained({Intrinsic::Barrier, Intrinsic::Fence, Intrinsic::Printf}, intrinsic))
    return;

  if (intrinsic == Intrinsic::HostCall) return declaration.setOnlyAccessesInaccessibleMemory();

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

void create_fence(llvm::IRBuilder<>& builder, u32 flags) {
  llvm::FunctionCallee fence = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      "__r600_fence", builder.getVoidTy(), builder.getInt32Ty());
  describe_intrinsic(*llvm::cast<llvm::Function>(fence.getCallee()), Intrinsic::Fence);
  builder.CreateCall(fence, builder.getInt32(flags));
}

}  // namespace r600cl::frontend
