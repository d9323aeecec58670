#include "compiler/frontend/optimise/narrowing.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

using namespace llvm::PatternMatch;
using llvm::Instruction;
using llvm::Value;
namespace id = llvm::Intrinsic;

constexpr unsigned kFloatDigits = 24;

// What float arithmetic can give of a double, from the least to the most.
enum class Fit : u8 { Nothing, Rounded, Exact };

bool is_division_or_root(const Instruction& instruction) {
  return instruction.getOpcode() == Instruction::FDiv || calls(&instruction, {id::sqrt});
}

bool rounds_to_integer(const Value* value) {
  return calls(value, {id::floor, id::ceil, id::trunc, id::rint, id::roundeven, id::nearbyint});
}

bool is_double(const Value* value) { return value->getType()->isDoubleTy(); }

// One that takes no integer out of the range of normal floats.
bool is_modest_power_of_two(const Value* value) {
  const llvm::APFloat* number = nullptr;
  if (!match(value, m_APFloat(number))) return false;
  const int exponent = number->getExactLog2Abs();
  return exponent >= -64 && exponent <= 64;
}

Fit fit_of_constant(llvm::APFloat number) {
  bool loses = false;
  number.convert(llvm::APFloat::IEEEsingle(), llvm::APFloat::rmNearestTiesToEven, &loses);
  if (number.isDenormal()) return Fit::Nothing;
  return loses ? Fit::Rounded : Fit::Exact;
}

Fit fit_of_conversion(const Instruction& conversion) {
  const Value* integer = conversion.getOperand(0);
  const llvm::DataLayout& layout = conversion.getDataLayout();
  const unsigned bits = llvm::isa<llvm::SIToFPInst>(conversion)
                            ? llvm::ComputeMaxSignificantBits(integer, layout) - 1
                            : llvm::computeKnownBits(integer, layout).countMaxActiveBits();
  if (bits <= kFloatDigits) return Fit::Exact;
  return bits <= 32 ? Fit::Rounded : Fit::Nothing;
}

// The float that any other float compares with as it does with the constant of this comparison.
std::optional<llvm::APFloat> bound_of(const llvm::Value* value) {
  using llvm::CmpInst;
  const auto* test = llvm::dyn_cast<llvm::FCmpInst>(value);
  const llvm::APFloat* constant = nullptr;
  if (test == nullptr || !match(test->getOperand(1), m_APFloat(constant))) return std::nullopt;
  const CmpInst::Predicate order = test->getOrderedPredicate();
  const bool rounds_up = order == CmpInst::FCMP_OGE || order == CmpInst::FCMP_OLT;
  if (!rounds_up && order != CmpInst::FCMP_OGT && order != CmpInst::FCMP_OLE) return std::nullopt;
  llvm::APFloat bound = *constant;
  bool loses = false;
  bound.convert(llvm::APFloat::IEEEsingle(),
                rounds_up ? llvm::APFloat::rmTowardPositive : llvm::APFloat::rmTowardNegative,
                &loses);
  return bound.isDenormal() ? std::nullopt : std::optional(bound);
}

class Narrower {
 public:
  explicit Narrower(llvm::Function& function)
      : float_(llvm::Type::getFloatTy(function.getContext())) {
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
      for (Instruction& instruction : *block) {
        if (is_double(&instruction)) fits_[&instruction] = Fit::Exact;
        if (is_double(&instruction) || llvm::any_of(instruction.operands(), is_double))
          order_.push_back(&instruction);
      }
    }
  }

  std::vector<Instruction*> run() {
    find_fits();
    std::vector<Instruction*> ends;
    llvm::copy_if(order_, std::back_inserter(ends), [&](Instruction* i) { return is_end(*i); });
    find_needed(ends);
    for (Instruction* instruction : order_) {
      if (twins_.contains(instruction)) twins_[instruction] = make_twin(*instruction);
    }
    for (Instruction* instruction : order_) {
      const auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction);
      if (phi == nullptr || !twins_.contains(phi)) continue;
      for (const auto& [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        llvm::cast<llvm::PHINode>(twins_[phi])->addIncoming(twin_of(value), block);
      }
    }
    for (Instruction* end : ends) {
      Value* result = twins_[end];
      if (is_double(end)) result = llvm::IRBuilder<>(end).CreateFPExt(result, end->getType());
      end->replaceAllUsesWith(result);
    }
    return correctly_rounded_twins();
  }

 private:
  Fit fit(const Value* value) const {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
    return constant != nullptr ? fit_of_constant(constant->getValue()) : fits_.lookup(value);
  }

  Fit least_fit_of_operands(const Instruction& instruction) const {
    Fit least = Fit::Exact;
    for (const Value* operand : instruction.operands()) {
      if (is_double(operand)) least = std::min(least, fit(operand));
    }
    return least;
  }

  Fit deduce(const Instruction& instruction) const {
    const Fit operands = least_fit_of_operands(instruction);
    const auto if_exact = [&](Fit result) {
      return operands == Fit::Exact ? result : Fit::Nothing;
    };
    // A second division would cost more than it saves.
    if (is_division_or_root(instruction))
      return instruction.hasOneUse() ? if_exact(Fit::Rounded) : Fit::Nothing;
    switch (instruction.getOpcode()) {
      case Instruction::FPExt:
        return instruction.getOperand(0)->getType() == float_ ? Fit::Exact : Fit::Nothing;
      case Instruction::SIToFP:
      case Instruction::UIToFP: return fit_of_conversion(instruction);
      case Instruction::PHI:
      case Instruction::Select:
      case Instruction::FNeg: return operands;
      case Instruction::FMul:
        if (llvm::isa<llvm::SIToFPInst, llvm::UIToFPInst>(instruction.getOperand(0)) &&
            is_modest_power_of_two(instruction.getOperand(1))) {
          return operands;
        }
        [[fallthrough]];
      case Instruction::FAdd:
      case Instruction::FSub: return if_exact(Fit::Rounded);
      default: break;
    }
    if (calls(&instruction, {id::fabs, id::copysign, id::minnum, id::maxnum, id::minimumnum,
                             id::maximumnum, id::canonicalize})) {
      return operands;
    }
    if (rounds_to_integer(&instruction)) return if_exact(Fit::Exact);
    // Such a product has a float's digits, so this is one addition.
    const bool only_adds = calls(&instruction, {id::fma, id::fmuladd}) &&
                           is_modest_power_of_two(instruction.getOperand(1));
    return only_adds ? if_exact(Fit::Rounded) : Fit::Nothing;
  }

  // Optimistic, so that it sees through loops. A fit only falls, and at most twice.
  void find_fits() {
    std::vector<const Instruction*> waiting(order_.rbegin(), order_.rend());
    while (!waiting.empty()) {
      const Instruction* instruction = waiting.back();
      waiting.pop_back();
      const auto known = fits_.find(instruction);
      if (known == fits_.end()) continue;
      const Fit deduced = deduce(*instruction);
      if (deduced >= known->second) continue;
      known->second = deduced;
      for (const Value* user : instruction->users())
        waiting.push_back(llvm::cast<Instruction>(user));
    }
  }

  // Whether its users are to take its twin's result.
  bool is_end(const Instruction& instruction) const {
    const Fit operands = least_fit_of_operands(instruction);
    if (bound_of(&instruction)) return fit(instruction.getOperand(0)) == Fit::Exact;
    if (llvm::isa<llvm::FPTruncInst>(instruction))
      return instruction.getType() == float_ && operands >= Fit::Rounded;
    return operands == Fit::Exact &&
           (llvm::isa<llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst>(instruction) ||
            rounds_to_integer(&instruction));
  }

  void find_needed(std::vector<Instruction*> waiting) {
    while (!waiting.empty()) {
      Instruction* instruction = waiting.back();
      waiting.pop_back();
      if (!twins_.try_emplace(instruction).second) continue;
      for (Value* operand : instruction->operands()) {
        if (fits_.contains(operand)) waiting.push_back(llvm::cast<Instruction>(operand));
      }
    }
  }

  std::vector<Instruction*> correctly_rounded_twins() const {
    std::vector<Instruction*> found;
    for (const Instruction* original : order_) {
      if (!is_division_or_root(*original) || original->hasApproxFunc()) continue;
      if (auto* twin = llvm::dyn_cast_or_null<Instruction>(twins_.lookup(original)))
        found.push_back(twin);
    }
    return found;
  }

  Value* twin_of(Value* value) const {
    if (!is_double(value)) return value;
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
    if (constant == nullptr) return twins_.lookup(value);
    return llvm::ConstantFP::get(float_, constant->getValue().convertToDouble());
  }

  // The same operation on floats. A phi has no operands yet.
  Value* make_twin(Instruction& original) const {
    llvm::IRBuilder<> builder(&original);
    if (llvm::isa<llvm::PHINode>(original))
      return builder.CreatePHI(float_, original.getNumOperands());
    if (llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(original))
      return twin_of(original.getOperand(0));
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&original)) {
      llvm::SmallVector<Value*> operands;
      for (Value* operand : call->args()) operands.push_back(twin_of(operand));
      // Unfused, the product could overflow.
      const id::ID same = calls(call, {id::fmuladd}) ? id::fma : call->getIntrinsicID();
      return builder.CreateIntrinsic(same, float_, operands, call);
    }
    Instruction* twin = builder.Insert(original.clone());
    if (is_double(twin)) twin->mutateType(float_);
    for (llvm::Use& operand : twin->operands()) operand = twin_of(operand);
    if (const auto bound = bound_of(&original))
      twin->setOperand(1, llvm::ConstantFP::get(float_, *bound));
    return twin;
  }

  llvm::Type* float_;
  std::vector<Instruction*> order_;  // those that give or take a double, operands first
  llvm::DenseMap<const Value*, Fit> fits_;
  llvm::DenseMap<const Value*, Value*> twins_;
};

}  // namespace

std::vector<Instruction*> narrow_doubles(llvm::Function& function) {
  return Narrower(function).run();
}

bool hide_extensions(llvm::Function& function) {
  bool has_changed = false;
  for (Instruction& extension : llvm::instructions(function)) {
    if (!llvm::isa<llvm::FPExtInst>(extension)) continue;
    llvm::CallInst* fence = llvm::IRBuilder<>(extension.getNextNode())
                                .CreateArithmeticFence(&extension, extension.getType());
    extension.replaceAllUsesWith(fence);
    fence->setArgOperand(0, &extension);
    has_changed = true;
  }
  return has_changed;
}

bool reveal_extensions(llvm::Function& function) {
  bool has_changed = false;
  for (Instruction& fence : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!calls(&fence, {id::arithmetic_fence})) continue;
    replace(fence, fence.getOperand(0));
    has_changed = true;
  }
  return has_changed;
}

}  // namespace r600cl::frontend
