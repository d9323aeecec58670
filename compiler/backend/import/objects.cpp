#include "compiler/backend/import/objects.h"

#include <fmt/format.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/abi/abi.h"
#include "compiler/backend/error.h"

namespace r600cl::backend {
namespace {

// Keeps private pointers from NULL, and is as aligned as any type.
constexpr u32 kPrivateArrayAlignment = 128;

bool points_to(const llvm::Value* value, unsigned space) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == space;
}

// Whether its result points into what its pointer operands point into.
bool passes_pointers_on(const llvm::Instruction& instruction) {
  return instruction.getType()->isPointerTy() &&
         (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst, llvm::FreezeInst>(
             instruction));
}

// Whether a pointer can come back from this use in a way that is not traced.
bool lets_escape(const llvm::Use& use) {
  const auto& user = *llvm::cast<llvm::Instruction>(use.getUser());
  if (llvm::isa<llvm::StoreInst>(user)) return use.getOperandNo() == 0;
  if (llvm::isa<llvm::CallInst>(user)) return user.getType()->isPointerTy();
  return !passes_pointers_on(user) && !llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user);
}

}  // namespace

Objects::Objects(const llvm::Function& kernel, ir::Function& function) {
  join_pointers(kernel);
  number_buffers(kernel);
  lay_out_private(kernel, function);
}

u32 Objects::object_of(const llvm::Value* pointer) const {
  const auto leader = classes_.findLeader(pointer);
  if (leader == classes_.member_end()) return ir::kAnyObject;
  const auto found = objects_.find(*leader);
  return found == objects_.end() ? ir::kAnyObject : found->second;
}

void Objects::join_pointers(const llvm::Function& kernel) {
  std::vector<const llvm::Value*> escaped;
  std::vector<const llvm::Value*> untraced_private;
  for (const llvm::Argument& argument : kernel.args()) classes_.insert(&argument);
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const bool is_derived = passes_pointers_on(instruction);
    if (instruction.getType()->isPointerTy()) classes_.insert(&instruction);
    bool is_traced = is_derived || llvm::isa<llvm::AllocaInst>(instruction);
    for (const llvm::Use& use : instruction.operands()) {
      if (!use->getType()->isPointerTy()) continue;
      if (llvm::isa<llvm::Constant>(use)) {
        // An offset from NULL is an integer that has become a pointer.
        is_traced = is_traced && !llvm::isa<llvm::GetElementPtrInst>(instruction);
      } else if (is_derived) {
        classes_.unionSets(&instruction, use);
      } else if (points_to(use, library::kPrivateSpace) && lets_escape(use)) {
        escaped.push_back(use);
      }
    }
    if (!is_traced && points_to(&instruction, library::kGlobalSpace))
      untraced_.push_back(&instruction);
    if (!is_traced && points_to(&instruction, library::kPrivateSpace))
      untraced_private.push_back(&instruction);
  }
  if (untraced_private.empty()) return;
  for (const auto* pointer : llvm::concat<const llvm::Value*>(escaped, untraced_private)) {
    classes_.unionSets(untraced_private.front(), pointer);
  }
}

void Objects::number_buffers(const llvm::Function& kernel) {
  for (const llvm::Argument& argument : kernel.args()) {
    const u32 own = argument.getArgNo() + (argument.hasNoAliasAttr() ? ir::kFirstRestricted : 0);
    u32& object = objects_.try_emplace(classes_.getLeaderValue(&argument), own).first->second;
    object = std::min(object, own);
  }
  // What an untraced pointer is joined with is still reached through other objects' pointers.
  for (const llvm::Value* pointer : untraced_) objects_.erase(classes_.getLeaderValue(pointer));
}

void Objects::lay_out_private(const llvm::Function& kernel, ir::Function& function) {
  llvm::MapVector<const llvm::Value*, std::vector<const llvm::AllocaInst*>> members;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      members[classes_.getLeaderValue(variable)].push_back(variable);
    }
  }
  u64 end = kPrivateArrayAlignment;
  u64 total = 0;
  for (const auto& [leader, variables] : members) {
    const u64 start = end =
        llvm::alignTo(round_up(end, kPrivateArrayAlignment), variables.front()->getAlign());
    for (const llvm::AllocaInst* variable : variables) {
      const auto size = variable->getAllocationSize(kernel.getDataLayout());
      if (!size) throw Unsupported("a private array has no fixed size");
      // Programs read arrays of bytes as words, and of words as vectors.
      const u64 widest = std::bit_floor(std::clamp<u64>(*size, 1, compiler::kPrivateRowBytes));
      end = llvm::alignTo(end, std::max(variable->getAlign(), llvm::Align(widest)));
      addresses_[variable] = static_cast<u32>(end);
      end += std::max<u64>(size->getFixedValue(), 1);
    }
    total += end - start;
    objects_[leader] = static_cast<u32>(function.private_arrays.size());
    function.private_arrays.push_back({static_cast<u32>(start), static_cast<u32>(end - start)});
  }
  if (total > compiler::kMaxPrivateBytes) {
    throw Unsupported(fmt::format("it needs {} bytes of private memory, and the limit is {}", total,
                                  compiler::kMaxPrivateBytes));
  }
}

std::optional<u32> narrow_texels_of(const llvm::StoreInst& store) {
  const auto* image =
      llvm::dyn_cast<llvm::Argument>(llvm::getUnderlyingObject(store.getPointerOperand(), 0));
  if (image == nullptr || store.getValueOperand()->getType()->getPrimitiveSizeInBits() >= 32)
    return std::nullopt;
  const llvm::Function& kernel = *image->getParent();
  if (!kernel.getAttributes().hasParamAttr(image->getArgNo(), library::kImageAttribute))
    return std::nullopt;
  return ir::kFirstRestricted + kernel.arg_size() + image->getArgNo();
}

}  // namespace r600cl::backend
