#include "compiler/frontend/check/variables.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/frontend/check/objects.h"
#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/optimise/inlining.h"

namespace r600cl::frontend {
namespace {

using llvm::AllocaInst;

constexpr llvm::StringLiteral kNameMetadata = "r600cl.name";

bool stays_a_call(const llvm::Function& callee) {
  const llvm::StringRef name = callee.getName();
  const auto is_pointer = [](const llvm::Type* type) { return type->isPointerTy(); };
  return name.starts_with("library.") &&
         llvm::none_of(callee.getFunctionType()->params(), is_pointer) &&
         !name.contains("barrier") && !name.contains("select") && !name.contains("shuffle");
}

std::vector<AllocaInst*> variables_of(llvm::Function& kernel) {
  std::vector<AllocaInst*> variables;
  for (llvm::Instruction& instruction : kernel.getEntryBlock()) {
    if (auto* variable = llvm::dyn_cast<AllocaInst>(&instruction)) variables.push_back(variable);
  }
  return variables;
}

u64 size_of(const AllocaInst& variable) {
  return variable.getAllocationSize(variable.getDataLayout())->getFixedValue();
}

// LLVM would replace a plain `undef` with whatever suits it, but leaves this alone.
llvm::Value* create_marker(llvm::IRBuilder<>& builder, llvm::Type* type) {
  return builder.CreateFreeze(llvm::PoisonValue::get(type));
}

// Calls write(builder) wherever the variable's life starts.
void at_each_start(AllocaInst& variable, llvm::function_ref<void(llvm::IRBuilder<>&)> write) {
  std::vector<llvm::Instruction*> starts{&variable};
  for (llvm::User* user : variable.users()) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      starts.push_back(call);
    }
  }
  for (llvm::Instruction* start : starts) {
    llvm::IRBuilder<> builder(start->getNextNode());
    write(builder);
  }
}

// Each round may free the variables that the last one's pointers led to.
void promote_scalars(llvm::Function& kernel) {
  llvm::DominatorTree dominators(kernel);
  while (true) {
    std::vector<AllocaInst*> scalars = variables_of(kernel);
    std::erase_if(scalars, [](const AllocaInst* variable) {
      return variable->getAllocatedType()->isAggregateType() ||
             !llvm::isAllocaPromotable(variable) ||
             llvm::any_of(variable->users(), [&](const llvm::User* user) {
               return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) &&
                      llvm::getLoadStoreType(user) != variable->getAllocatedType();
             });
    });
    if (scalars.empty()) return;
    for (AllocaInst* variable : scalars) {
      llvm::Type* type = variable->getAllocatedType();
      if (type->isTargetExtTy()) continue;
      at_each_start(*variable, [&](llvm::IRBuilder<>& builder) {
        builder.CreateStore(create_marker(builder, type), variable);
      });
    }
    llvm::PromoteMemToReg(scalars, dominators);
  }
}

// The bytes that a user moves through a pointer, if it is a plain access.
std::optional<u64> bytes_accessed(const llvm::Use& use, const llvm::DataLayout& layout) {
  const llvm::User* user = use.getUser();
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(user); load && load->isSimple()) {
    return layout.getTypeStoreSize(load->getType());
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) {
    if (!store->isSimple() || use.getOperandNo() == 0) return std::nullopt;
    return layout.getTypeStoreSize(store->getValueOperand()->getType());
  }
  // Only an initialiser is split. Of a copy, the padding would become a store of its own.
  const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(user);
  if (fill == nullptr || fill->isVolatile() || !llvm::isa<llvm::Constant>(fill->getArgOperand(1)) ||
      !llvm::isa<llvm::ConstantInt>(fill->getLength())) {
    return std::nullopt;
  }
  const auto* source = llvm::dyn_cast<llvm::MemTransferInst>(fill);
  if (source != nullptr && source->getSourceAddressSpace() == kLocalSpace) return std::nullopt;
  return llvm::cast<llvm::ConstantInt>(fill->getLength())->getZExtValue();
}

bool is_safe(const llvm::Value& pointer, u32 offset, const AllocaInst& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
    const auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(&user)) {
      llvm::APInt sum(32, offset);
      return step->accumulateConstantOffset(layout, sum) &&
             std::ranges::all_of(subscripts_of(user), &Subscript::is_surely_within) &&
             is_safe(user, sum.getZExtValue(), variable);
    }
    if (user.isLifetimeStartOrEnd()) return true;
    const std::optional<u64> bytes = bytes_accessed(use, layout);
    return bytes && fits_within(offset, *bytes, size_of(variable)) &&
           (llvm::isa<llvm::MemIntrinsic>(user) ||
            llvm::isAligned(llvm::getLoadStoreAlignment(&user), offset));
  });
}

}  // namespace

void keep_variable_names(llvm::Function& function) {
  llvm::LLVMContext& context = function.getContext();
  for (AllocaInst* variable : variables_of(function)) {
    const llvm::StringRef name = variable->getName().split('.').first;  // as in x.addr
    variable->setMetadata(kNameMetadata,
                          llvm::MDNode::get(context, llvm::MDString::get(context, name)));
  }
}

std::string name_of(const AllocaInst& variable) {
  const llvm::MDNode* name = variable.getMetadata(kNameMetadata);
  return name != nullptr ? llvm::cast<llvm::MDString>(name->getOperand(0))->getString().str() : "";
}

void inline_for_checks(llvm::Function& kernel) {
  inline_all(kernel, [](llvm::CallBase& call) { return stays_a_call(*call.getCalledFunction()); });
  llvm::removeUnreachableBlocks(kernel);
}

void promote_safe_variables(llvm::Function& kernel, Optimizer& optimizer) {
  promote_scalars(kernel);
  std::vector<llvm::Instruction*> escapes;
  for (AllocaInst* variable : variables_of(kernel)) {
    if (is_safe(*variable, 0, *variable)) {
      at_each_start(*variable, [&](llvm::IRBuilder<>& builder) {
        builder.CreateMemSet(variable, create_marker(builder, builder.getInt8Ty()),
                             builder.getInt32(size_of(*variable)), variable->getAlign());
      });
    } else {
      // LLVM does not split a variable whose address is taken.
      escapes.push_back(new llvm::PtrToIntInst(variable,
                                               llvm::Type::getInt32Ty(kernel.getContext()), "",
                                               std::next(variable->getIterator())));
    }
  }
  optimizer.run(Pipeline::Split, kernel);
  for (llvm::Instruction* escape : escapes) escape->eraseFromParent();
}

bool is_undefined_marker(const llvm::Value& value) {
  const auto* freeze = llvm::dyn_cast<llvm::FreezeInst>(&value);
  return freeze != nullptr && llvm::isa<llvm::PoisonValue>(freeze->getOperand(0));
}

}  // namespace r600cl::frontend
