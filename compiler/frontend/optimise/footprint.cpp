#include "compiler/frontend/optimise/footprint.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

// Larger structures would not stay in registers.
constexpr u64 kMaxOffset = 4096;

bool is_private(const llvm::Value* value) {
  return value->getType()->isPointerTy() &&
         value->getType()->getPointerAddressSpace() == kPrivateSpace;
}

// The length of the access for which `use` is the address.
std::optional<u64> bytes_accessed(const llvm::Use& use, const llvm::DataLayout& layout) {
  const llvm::User* user = use.getUser();
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(block->getLength());
    return length != nullptr ? std::optional(length->getZExtValue()) : std::nullopt;
  }
  if (llvm::getLoadStorePointerOperand(user) != use.get() ||
      (llvm::isa<llvm::StoreInst>(user) && use.getOperandNo() == 0)) {
    return std::nullopt;
  }
  return layout.getTypeStoreSize(llvm::getLoadStoreType(user));
}

// Follows a parameter to the accesses that are made through it.
class Tracer {
 public:
  Tracer(llvm::Function& function, Offsets offsets)
      : offsets_(offsets),
        layout_(function.getDataLayout()),
        known_functions_(llvm::Triple(function.getParent()->getTargetTriple())),
        library_(known_functions_),
        assumptions_(function),
        dominators_(function),
        loops_(dominators_),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  bool trace(llvm::Argument& parameter, llvm::Value& pointer, Footprint& footprint) {
    return llvm::all_of(pointer.uses(), [&](const llvm::Use& use) {
      llvm::User* user = use.getUser();
      return llvm::isa<llvm::GetElementPtrInst>(user) ? trace(parameter, *user, footprint)
                                                      : add(parameter, use, footprint);
    });
  }

 private:
  bool add(llvm::Argument& parameter, const llvm::Use& use, Footprint& footprint) {
    const std::optional<u64> bytes = bytes_accessed(use, layout_);
    const llvm::SCEV* offset =
        evolution_.getMinusSCEV(evolution_.getSCEV(use.get()), evolution_.getSCEV(&parameter));
    if (!bytes || llvm::isa<llvm::SCEVCouldNotCompute>(offset)) return false;
    const llvm::ConstantRange range = evolution_.getUnsignedRange(offset);
    const u64 last = range.getUnsignedMax().getZExtValue();
    if (last > kMaxOffset || *bytes > kMaxOffset) return false;
    if (offsets_ == Offsets::Constant && !range.isSingleElement()) return false;
    const llvm::User* user = use.getUser();
    const bool writes = llvm::isa<llvm::StoreInst>(user) ||
                        (llvm::isa<llvm::MemIntrinsic>(user) && use.getOperandNo() == 0);
    for (u64 dword = range.getUnsignedMin().getZExtValue() / 4; dword * 4 < last + *bytes; ++dword)
      footprint[dword] |= writes;
    return true;
  }

  Offsets offsets_;
  const llvm::DataLayout& layout_;
  llvm::TargetLibraryInfoImpl known_functions_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::ScalarEvolution evolution_;
};

// These are answered in the kernel alone (abi/images.h).
bool concerns_handle(Intrinsic intrinsic) {
  switch (intrinsic) {
    case Intrinsic::ArgumentHandle:
    case Intrinsic::SamplerConstant:
    case Intrinsic::SamplerBits:
    case Intrinsic::SamplerSlot:
    case Intrinsic::SamplerIsArgument:
    case Intrinsic::ImageRecord:
    case Intrinsic::ImageResource:
    case Intrinsic::ImageTexels: return true;
    default: return false;
  }
}

bool is_self_contained(const llvm::Instruction& instruction) {
  if (instruction.isAtomic() || instruction.isVolatile()) return false;
  // A private pointer from memory or from an integer may point anywhere.
  if (is_private(&instruction) &&
      !llvm::isa<llvm::AllocaInst, llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(
          instruction)) {
    return false;
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return is_private(store->getPointerOperand());
  if (const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction))
    return is_private(block->getRawDest());
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call)) return true;
  const std::optional<Intrinsic> intrinsic = find_intrinsic(call->getCalledOperand()->getName());
  return call->onlyReadsMemory() && !(intrinsic && concerns_handle(*intrinsic));
}

}  // namespace

Aliases find_aliases(const llvm::CallBase& call) {
  std::map<std::pair<const llvm::Value*, i64>, u32> first;
  Aliases aliases;
  for (const llvm::Value* argument : call.args()) {
    u32& alias = aliases.emplace_back(aliases.size());
    if (!is_private(argument)) continue;
    i64 offset = 0;
    const llvm::Value* base =
        llvm::GetPointerBaseWithConstantOffset(argument, offset, call.getDataLayout());
    alias = first.try_emplace({base, offset}, alias).first->second;
  }
  return aliases;
}

std::optional<Footprints> find_footprints(llvm::Function& function, Offsets offsets) {
  if (!llvm::all_of(llvm::instructions(function), is_self_contained)) return std::nullopt;
  Tracer tracer(function, offsets);
  Footprints footprints;
  for (llvm::Argument& parameter : function.args()) {
    if (is_private(&parameter) &&
        !tracer.trace(parameter, parameter, footprints[parameter.getArgNo()])) {
      return std::nullopt;
    }
  }
  return footprints;
}

bool are_separate(const Footprints& footprints, const llvm::CallBase& call) {
  const llvm::DataLayout& layout = call.getDataLayout();
  std::map<std::pair<const llvm::Value*, u64>, bool> touched;
  for (const auto& [parameter, footprint] : footprints) {
    if (footprint.empty()) continue;
    i64 offset = 0;
    const llvm::Value* base =
        llvm::GetPointerBaseWithConstantOffset(call.getArgOperand(parameter), offset, layout);
    if (offset < 0 || offset % 4 != 0) return false;
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(base)) {
      const std::optional<llvm::TypeSize> bytes = variable->getAllocationSize(layout);
      const u64 end = offset + 4 * (u64{footprint.rbegin()->first} + 1);
      if (!bytes || end > *bytes) return false;
    } else if (!llvm::isa<llvm::Argument>(base)) {
      return false;
    }
    for (const auto& [dword, is_written] : footprint) {
      const auto [other, is_new] = touched.try_emplace({base, offset / 4 + dword}, is_written);
      if (!is_new && (is_written || other->second)) return false;
    }
  }
  return true;
}

}  // namespace r600cl::frontend
