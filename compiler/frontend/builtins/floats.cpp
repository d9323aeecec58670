#include "compiler/frontend/builtins/floats.h"

#include <cmath>

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

using llvm::Instruction;
namespace id = llvm::Intrinsic;

// Searches give up after this many values, which keeps the whole linear.
constexpr size_t kSearchLimit = 32;

// It flushes both its operands and its result.
bool is_arithmetic(const llvm::Value* value) {
  return llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::FPToSIInst, llvm::FPToUIInst,
                   llvm::SIToFPInst, llvm::UIToFPInst>(value) ||
         calls(value, {id::fmuladd, id::fma, id::floor, id::ceil, id::trunc, id::rint});
}

// Its result has the magnitude of one of its float operands, bit for bit.
bool passes_on(const llvm::Value* value) {
  return llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::UnaryOperator>(value) ||
         calls(value, {id::minnum, id::maxnum, id::minimumnum, id::maximumnum, id::fabs});
}

// Whether every path from `start` passes values on until it reaches one that is harmless.
bool all_paths_end(const llvm::Value* start, auto next, auto is_harmless) {
  llvm::SmallSetVector<const llvm::Value*, kSearchLimit> reached;
  reached.insert(start);
  for (size_t i = 0; i < reached.size(); ++i) {
    for (const llvm::Value* value : next(llvm::cast<Instruction>(reached[i]))) {
      if (is_harmless(value)) continue;
      if (!passes_on(value) || reached.size() == kSearchLimit) return false;
      reached.insert(value);
    }
  }
  return true;
}

}  // namespace

// A reciprocal that is good to 25 bits serves alone. Any other gets a second part of the same sign,
// so that infinities do not cancel. Either way a whole quotient of whole numbers is exact.
llvm::Value* divide_float_by_constant(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(b);
  if (constant == nullptr) return nullptr;
  const double divisor = constant->getValue().convertToDouble();
  if (!std::isnormal(divisor) || std::abs(std::ilogb(divisor)) > 64) return nullptr;

  const auto times = [&](float factor) {
    return builder.CreateFMul(a, llvm::ConstantFP::get(a->getType(), factor));
  };
  const double inverse = 1 / divisor;
  auto high = static_cast<float>(inverse);
  if (std::abs((high * divisor) - 1) <= 0x1p-25) return times(high);

  if (std::abs(high) > std::abs(inverse)) high = std::nextafter(high, 0.0F);
  auto low = static_cast<float>(inverse - high);
  if (std::abs(low) < std::abs(inverse - high)) low = std::nextafter(low, high);
  llvm::Value* rest = times(low);
  return builder.CreateFAdd(times(high), rest);
}

// The product is within 2^-52 of the quotient, which is never within 2^-49 of a tie between floats.
llvm::Value* divide_through_double(llvm::IRBuilder<>& builder, llvm::Value* a, llvm::Value* b) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(b);
  if (constant == nullptr || !constant->getValue().isNormal()) return nullptr;
  llvm::Type* wide = builder.getDoubleTy();
  llvm::Value* inverse = llvm::ConstantFP::get(wide, 1 / constant->getValue().convertToDouble());
  return builder.CreateFPTrunc(builder.CreateFMul(builder.CreateFPExt(a, wide), inverse),
                               a->getType());
}

bool flush_can_be_seen(const llvm::CallInst& call) {
  const auto users = [](const Instruction* instruction) { return instruction->users(); };
  const auto flushes = [](const llvm::Value* user) {
    return is_arithmetic(user) || calls(user, {id::canonicalize});
  };
  const auto operands = [](const Instruction* instruction) {
    return instruction->operand_values();
  };
  const auto is_no_denormal = [](const llvm::Value* value) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantFP>(value);
    if (constant != nullptr) return !constant->getValue().isDenormal();
    return is_arithmetic(value) || !value->getType()->isFPOrFPVectorTy();
  };
  return !all_paths_end(&call, users, flushes) && !all_paths_end(&call, operands, is_no_denormal);
}

}  // namespace r600cl::frontend
