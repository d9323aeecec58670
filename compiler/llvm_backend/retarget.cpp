#include "compiler/llvm_backend/retarget.h"

#include <llvm/Support/AMDGPUAddrSpace.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/frontend/intrinsics.h"

namespace r600cl::llvm_backend {
namespace {

// Aggregates stay as they are: they only describe memory, in which all pointers have one size.
class Mapper final : public llvm::ValueMapTypeRemapper, public llvm::ValueMaterializer {
 public:
  explicit Mapper(llvm::Module& module) : module_(module) {}

  llvm::Type* remapType(llvm::Type* type) override {
    llvm::LLVMContext& context = type->getContext();
    if (type->isTargetExtTy()) return llvm::Type::getInt32Ty(context);  // event_t
    if (!type->isPtrOrPtrVectorTy()) return type;
    unsigned space = type->getPointerAddressSpace();
    if (space == frontend::kPrivateSpace) space = llvm::AMDGPUAS::PRIVATE_ADDRESS;
    if (space == frontend::kConstantSpace) space = llvm::AMDGPUAS::CONSTANT_ADDRESS;
    return type->getWithNewType(llvm::PointerType::get(context, space));
  }

  llvm::Value* materialize(llvm::Value* value) override {
    const auto* callee = llvm::dyn_cast<llvm::Function>(value);
    if (callee == nullptr) return nullptr;
    llvm::Function* copy = declare(*callee);
    const std::optional<llvm::Function*> renamed = llvm::Intrinsic::remangleIntrinsicFunction(copy);
    if (renamed) copy->eraseFromParent();
    return renamed.value_or(copy);
  }

  llvm::Function* declare(const llvm::Function& function) {
    std::vector<llvm::Type*> parameters;
    for (const llvm::Argument& parameter : function.args())
      parameters.push_back(remapType(parameter.getType()));
    auto* type = llvm::FunctionType::get(remapType(function.getReturnType()), parameters, false);
    return llvm::Function::Create(type, llvm::Function::ExternalLinkage, function.getName(),
                                  module_);
  }

 private:
  llvm::Module& module_;
};

}  // namespace

llvm::Function& retarget(const llvm::Function& kernel, llvm::Module& module) {
  Mapper mapper(module);
  llvm::Function* copy = mapper.declare(kernel);
  llvm::ValueToValueMapTy values;
  for (const auto& [from, to] : llvm::zip(kernel.args(), copy->args())) values[&from] = &to;
  llvm::SmallVector<llvm::ReturnInst*> returns;
  llvm::CloneFunctionInto(copy, &kernel, values, llvm::CloneFunctionChangeType::ClonedModule,
                          returns, "", nullptr, &mapper, &mapper);
  copy->setCallingConv(llvm::CallingConv::AMDGPU_KERNEL);
  return *copy;
}

}  // namespace r600cl::llvm_backend
