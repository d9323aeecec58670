#include "compiler/frontend/trips.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/binary/abi.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

using namespace llvm::PatternMatch;
using compiler::LaunchHeader;
using compiler::TripBound;
using llvm::dyn_cast;
using llvm::SCEV;
using enum TripBound::Op;

using Term = u32;  // an index among the formula's terms

constexpr u32 kEndless = ~u32{0};
constexpr unsigned kLargestExpression = 64;

std::optional<Intrinsic> intrinsic_of(const llvm::Value* value) {
  const auto* call = dyn_cast<llvm::CallInst>(value);
  return call != nullptr ? find_intrinsic(call->getCalledOperand()->getName()) : std::nullopt;
}

// The dword of constant buffer 0 that holds this value, or, for an id, the size that it is below.
std::optional<u32> dword_of(const llvm::Value* value) {
  const std::optional<Intrinsic> called = intrinsic_of(value);
  u64 operand = 0;
  if (!called || !match(value, m_Argument<0>(m_ConstantInt(operand)))) return std::nullopt;
  using Dimension = LaunchHeader::Dimension;
  const u64 dimension = operand * sizeof(Dimension);
  if (called == Intrinsic::LocalId) return (dimension + offsetof(Dimension, local_size)) / 4;
  if (called == Intrinsic::GroupId) return (dimension + offsetof(Dimension, group_count)) / 4;
  return called == Intrinsic::Parameter ? std::optional<u32>(operand / 4) : std::nullopt;
}

// A value that is shifted on every trip has stopped changing after one trip for each bit.
bool is_shifted(const llvm::Value* value, const llvm::Loop& loop) {
  const auto* phi = dyn_cast<llvm::PHINode>(value);
  if (const auto* next = dyn_cast<llvm::BinaryOperator>(value)) {
    phi = dyn_cast<llvm::PHINode>(next->getOperand(0));
  }
  llvm::BinaryOperator* step = nullptr;
  llvm::Value *start = nullptr, *amount = nullptr;
  return phi != nullptr && phi->getParent() == loop.getHeader() &&
         llvm::matchSimpleRecurrence(phi, step, start, amount) && (value == phi || value == step) &&
         (step->isShift() || step->getOpcode() == llvm::Instruction::SDiv) &&
         match(step->getOperand(1), m_ConstantInt());
}

class Formula {
 public:
  explicit Formula(llvm::Function& function)
      : function_(function),
        dominators_(function),
        loops_(dominators_),
        no_library_(function.getParent()->getTargetTriple()),
        library_(no_library_),
        assumptions_(function),
        evolution_(function, library_, assumptions_, dominators_, loops_) {}

  TripBound build() {
    llvm::DenseMap<const llvm::Loop*, Term> in_all = {{nullptr, constant(1)}};
    Term most = constant(1);
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) {
      const Term product = add(Product, in_all[loop->getParentLoop()], trips(*loop));
      most = add(Greatest, most, in_all[loop] = product);
      if (bound_.terms.size() > TripBound::kMostTerms) return {};
    }
    // A back end may make these into loops.
    for (const llvm::Instruction& instruction : llvm::instructions(function_)) {
      if (const auto* block = dyn_cast<llvm::MemIntrinsic>(&instruction)) {
        const Term outer = in_all[loops_.getLoopFor(block->getParent())];
        most = add(Greatest, most, add(Product, outer, magnitude(block->getLength())));
      }
    }
    bound_.terms.push_back({Greatest, most, most});
    return bound_.terms.size() <= TripBound::kMostTerms ? bound_ : TripBound();
  }

 private:
  Term add(TripBound::Op op, u32 a, u32 b = 0) {
    if (a == b && (op == Least || op == Greatest)) return a;
    const auto [known, is_new] = known_.try_emplace({op, a, b}, bound_.terms.size());
    if (is_new) bound_.terms.push_back({op, a, b});
    return known->second;
  }

  Term constant(u64 value) { return add(Constant, std::min<u64>(value, kEndless)); }

  template <class Measure>
  Term fold(TripBound::Op op, const SCEV* expression, Measure measure) {
    Term result = measure(expression->operands().front());
    for (const SCEV* operand : expression->operands().drop_front()) {
      result = add(op, result, measure(operand));
    }
    return result;
  }

  Term trips(const llvm::Loop& loop) {
    if (const auto known = trips_.find(&loop); known != trips_.end()) return known->second;
    // A counter may be tested for a value that it never has, so the longest of the counts is taken.
    std::optional<Term> counted;
    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop.getExitingBlocks(exits);
    const llvm::BasicBlock* const latch = loop.getLoopLatch();
    for (llvm::BasicBlock* exit : exits) {
      const auto* branch = dyn_cast<llvm::BranchInst>(exit->getTerminator());
      if (branch == nullptr || latch == nullptr || !dominators_.dominates(exit, latch)) continue;
      count(branch->getCondition(), loop.contains(branch->getSuccessor(0)), loop, counted);
    }
    const u32 proven = evolution_.getSmallConstantMaxTripCount(&loop);
    const Term most = constant(proven != 0 ? proven : kEndless);
    return trips_[&loop] = counted ? add(Least, *counted, most) : most;
  }

  void count(llvm::Value* test, bool goes_on_if, const llvm::Loop& loop,
             std::optional<Term>& longest) {
    llvm::Value *a = nullptr, *b = nullptr;
    if (goes_on_if ? match(test, m_LogicalAnd(m_Value(a), m_Value(b)))
                   : match(test, m_LogicalOr(m_Value(a), m_Value(b)))) {
      for (llvm::Value* part : {a, b}) count(part, goes_on_if, loop, longest);
    } else if (match(test, m_ICmp(m_Value(a), m_Value(b)))) {
      for (const auto& [counter, limit] : {std::pair(a, b), std::pair(b, a)}) {
        if (const std::optional<Term> term = trips_to(counter, limit, loop)) {
          longest = add(Greatest, longest.value_or(*term), *term);
        }
      }
    }
  }

  std::optional<Term> trips_to(llvm::Value* counter, llvm::Value* limit, const llvm::Loop& loop) {
    const SCEV* const end = evolution_.getSCEV(limit);
    if (!evolution_.isLoopInvariant(end, &loop)) return std::nullopt;
    if (is_shifted(counter, loop)) return constant(counter->getType()->getIntegerBitWidth() + 1);
    const auto* run = dyn_cast<llvm::SCEVAddRecExpr>(evolution_.getSCEV(counter));
    if (run == nullptr || run->getLoop() != &loop || !run->isAffine()) return std::nullopt;
    const SCEV* const step = run->getOperand(1);
    const Term way = distance(run->getStart(), end, !evolution_.isKnownNegative(step));
    return add(Sum, add(Quotient, way, stride(step)), constant(1));
  }

  // Looks into minima, so that `i < min(n, start + 4)` makes four trips.
  Term distance(const SCEV* start, const SCEV* end, bool upwards) {
    if (llvm::isa<llvm::SCEVMinMaxExpr>(end) && end->getExpressionSize() <= kLargestExpression) {
      const bool is_minimum = llvm::isa<llvm::SCEVSMinExpr, llvm::SCEVUMinExpr>(end);
      return fold(is_minimum && upwards ? Least : Greatest, end,
                  [&](const SCEV* one) { return distance(start, one, upwards); });
    }
    const SCEV* const difference = evolution_.getMinusSCEV(end, start);
    return llvm::isa<llvm::SCEVCouldNotCompute>(difference) ? constant(kEndless)
                                                            : magnitude(difference);
  }

  // No more than the value's magnitude, if that is not zero.
  Term stride(const SCEV* step) {
    if (llvm::isa<llvm::SCEVConstant>(step)) return magnitude(step);
    if (llvm::isa<llvm::SCEVMulExpr>(step)) {
      return fold(Product, step, [&](const SCEV* factor) { return stride(factor); });
    }
    if (llvm::isa<llvm::SCEVZeroExtendExpr, llvm::SCEVSignExtendExpr, llvm::SCEVUMaxExpr>(step)) {
      return stride(step->operands().back());
    }
    const auto* leaf = dyn_cast<llvm::SCEVUnknown>(step);
    if (leaf == nullptr || intrinsic_of(leaf->getValue()) != Intrinsic::Parameter)
      return constant(1);
    const std::optional<u32> dword = dword_of(leaf->getValue());
    return dword ? add(Stride, *dword) : constant(1);
  }

  // No less than the value's magnitude.
  Term magnitude(llvm::Value* value) { return magnitude(evolution_.getSCEV(value)); }

  Term magnitude(const SCEV* expression) {
    if (const auto known = magnitudes_.find(expression); known != magnitudes_.end()) {
      return known->second;
    }
    const bool is_small = expression->getExpressionSize() <= kLargestExpression &&
                          magnitudes_.size() + depth_ <= TripBound::kMostTerms;
    ++depth_;
    const std::optional<Term> term = is_small ? by_parts(expression) : std::nullopt;
    --depth_;
    return magnitudes_[expression] =
               term ? *term
                    : constant(evolution_.getUnsignedRangeMax(expression).getLimitedValue());
  }

  std::optional<Term> by_parts(const SCEV* expression) {
    const auto of = [&](const SCEV* operand) { return magnitude(operand); };
    const auto operands = expression->operands();
    switch (expression->getSCEVType()) {
      case llvm::scConstant:
        return constant(
            llvm::cast<llvm::SCEVConstant>(expression)->getAPInt().abs().getLimitedValue());
      case llvm::scZeroExtend:
      case llvm::scSignExtend: return of(operands[0]);
      case llvm::scAddExpr: return fold(Sum, expression, of);
      case llvm::scMulExpr: return fold(Product, expression, of);
      case llvm::scUDivExpr: return add(Quotient, of(operands[0]), stride(operands[1]));
      case llvm::scUMinExpr: return fold(Least, expression, of);
      case llvm::scSMinExpr:
      case llvm::scSMaxExpr:
      case llvm::scUMaxExpr: return fold(Greatest, expression, of);
      case llvm::scAddRecExpr: {
        const auto* run = llvm::cast<llvm::SCEVAddRecExpr>(expression);
        if (!run->isAffine()) return std::nullopt;
        return add(Sum, of(operands[0]), add(Product, of(operands[1]), trips(*run->getLoop())));
      }
      case llvm::scUnknown:
        return by_operands(llvm::cast<llvm::SCEVUnknown>(expression)->getValue());
      default: return std::nullopt;
    }
  }

  // What ScalarEvolution does not look into.
  std::optional<Term> by_operands(llvm::Value* value) {
    if (const std::optional<u32> dword = dword_of(value)) return add(Parameter, *dword);
    llvm::Value *a = nullptr, *b = nullptr;
    if (match(value, m_SDiv(m_Value(a), m_Value(b)))) {
      return add(Quotient, magnitude(a), stride(evolution_.getSCEV(b)));
    }
    if (u64 bits = 0; match(value, m_AShr(m_Value(a), m_ConstantInt(bits))) && bits < 32) {
      return add(Quotient, magnitude(a), constant(u64{1} << bits));
    }
    if (match(value, m_Select(m_Value(), m_Value(a), m_Value(b)))) {
      return add(Greatest, magnitude(a), magnitude(b));
    }
    if (match(value, m_Freeze(m_Value(a)))) return magnitude(a);
    const std::optional<Intrinsic> called = intrinsic_of(value);
    if (called != Intrinsic::MulInt24 && called != Intrinsic::MulUint24) return std::nullopt;
    const auto* call = llvm::cast<llvm::CallInst>(value);
    return add(Product, magnitude(call->getArgOperand(0)), magnitude(call->getArgOperand(1)));
  }

  llvm::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::TargetLibraryInfoImpl no_library_;
  llvm::TargetLibraryInfo library_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;

  TripBound bound_;
  std::map<std::tuple<TripBound::Op, u32, u32>, Term> known_;
  llvm::DenseMap<const llvm::Loop*, Term> trips_;
  llvm::DenseMap<const SCEV*, Term> magnitudes_;
  size_t depth_ = 0;
};

}  // namespace

void bound_trips(Kernel& kernel) { kernel.info.most_trips = Formula(*kernel.function).build(); }

}  // namespace r600cl::frontend
