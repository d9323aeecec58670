#include "compiler/frontend/optimise/cost_model.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/TargetTransformInfoImpl.h>
#include <llvm/Analysis/ValueTracking.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/link/modules.h"

namespace r600cl::frontend {
namespace {

// How many instructions a loop may become when it is unrolled completely. An iteration of a loop
// costs as much as some twenty full ALU groups, and only straight code can fill an ALU group's
// slots.
constexpr unsigned kUnrolledSize = 1000;
// The same when that makes the indices into a private array constant, so that it becomes registers.
constexpr unsigned kUnrolledSizeForArray = 12000;
// For a loop under `#pragma unroll` that is too long to unroll completely.
constexpr unsigned kPartialUnrollCount = 8;
// A larger array would be spilled anyway.
constexpr u64 kMaxArrayBytes = 1024;

// Whether an index is a constant in each copy of an unrolled loop nest, and differs between the
// copies of one loop.
class IndexOrigin {
 public:
  explicit IndexOrigin(const llvm::Loop& loop) : loop_(loop) {}

  bool follows_counter(llvm::Value* index) { return is_known(index, 0) && uses_counter_; }

 private:
  static constexpr unsigned kMaxDepth = 8;

  bool is_known(llvm::Value* value, unsigned depth) {
    auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction == nullptr) return llvm::isa<llvm::Constant>(value);
    if (llvm::isa<llvm::AllocaInst>(instruction)) return true;
    if (depth == kMaxDepth) return false;
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) return is_counter(*phi, depth);

    const auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction);
    const bool reads_table = load != nullptr && load->getPointerAddressSpace() == kConstantSpace;
    const bool computes =
        !instruction->mayReadOrWriteMemory() &&
        (!llvm::isa<llvm::CallInst>(instruction) || instruction->getNumOperands() > 2);
    return (reads_table || computes) &&
           llvm::all_of(instruction->operands(),
                        [&](llvm::Value* operand) { return is_known(operand, depth + 1); });
  }

  // A phi that starts from a known value, and is then computed from itself and known values.
  bool is_counter(llvm::PHINode& phi, unsigned depth) {
    if (!counters_.insert(&phi).second) return true;
    uses_counter_ |= phi.getParent() == loop_.getHeader();
    return llvm::all_of(phi.incoming_values(),
                        [&](llvm::Value* value) { return is_known(value, depth + 1); });
  }

  const llvm::Loop& loop_;
  llvm::SmallPtrSet<llvm::PHINode*, 4> counters_;
  bool uses_counter_ = false;
};

bool unrolling_frees_array(const llvm::Loop& loop) {
  // A subroutine (sharing.h) has arrays of its own, and beside an inner loop their accesses are
  // cheap.
  if (!is_kernel(*loop.getHeader()->getParent()) && !loop.isInnermost()) return false;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& instruction : *block) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (address == nullptr || address->getAddressSpace() != kPrivateSpace) continue;
      const auto* array =
          llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObjectAggressive(address));
      if (array == nullptr) continue;
      const std::optional<llvm::TypeSize> bytes = array->getAllocationSize(array->getDataLayout());
      if (bytes && *bytes <= kMaxArrayBytes && IndexOrigin(loop).follows_counter(address))
        return true;
    }
  }
  return false;
}

class CostModel final : public llvm::TargetTransformInfoImplCRTPBase<CostModel> {
 public:
  explicit CostModel(const llvm::DataLayout& layout) : TargetTransformInfoImplCRTPBase(layout) {}

  // Lanes that part ways run both ways, so no pass should add branches to save work.
  bool hasBranchDivergence(const llvm::Function*) const R600CL_LLVM_OVERRIDE { return true; }
  bool shouldBuildLookupTables() const R600CL_LLVM_OVERRIDE { return false; }
  bool isLoweredToCall(const llvm::Function*) const R600CL_LLVM_OVERRIDE { return false; }
  bool isTypeLegal(llvm::Type* type) const R600CL_LLVM_OVERRIDE {
    return type->isIntegerTy(32) || type->isFloatTy() || type->isDoubleTy();
  }

  // Loops that stay are unrolled by the back end, which knows what fills its ALU groups.
  void getUnrollingPreferences(llvm::Loop* loop, llvm::ScalarEvolution&,
                               llvm::TargetTransformInfo::UnrollingPreferences& preferences,
                               llvm::OptimizationRemarkEmitter*) const R600CL_LLVM_OVERRIDE {
    preferences.Threshold = unrolling_frees_array(*loop) ? kUnrolledSizeForArray : kUnrolledSize;
    preferences.MaxCount = kPartialUnrollCount;
    preferences.MaxPercentThresholdBoost = 200;
    preferences.UpperBound = true;
  }

  void getPeelingPreferences(llvm::Loop*, llvm::ScalarEvolution&,
                             llvm::TargetTransformInfo::PeelingPreferences& preferences) const
      R600CL_LLVM_OVERRIDE {
    preferences.AllowPeeling = false;
  }
};

}  // namespace

llvm::TargetIRAnalysis cost_model() {
  return {[](const llvm::Function& function) {
    return make_target_info<CostModel>(function.getDataLayout());
  }};
}

}  // namespace r600cl::frontend
