#include "compiler/frontend/optimise/odd_widths.h"

#include <bit>

#include <llvm/IR/InstIterator.h>

#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

using llvm::Value;

bool is_odd(const llvm::Type* type) {
  return type->isIntOrIntVectorTy() && !std::has_single_bit(type->getScalarSizeInBits());
}

// Not one of truth values, whose casts come only from LLVM's own rules for them.
bool is_data_vector(const llvm::Type* type) {
  return type->isVectorTy() && type->getScalarSizeInBits() > 1;
}

// The bits of `source` from `start` on, as an `element`. They are gathered in a width that is a
// power of two, or InstCombine would make the cast again.
Value* extract_bits(llvm::IRBuilder<>& builder, Value* source, unsigned start,
                    llvm::Type* element) {
  const unsigned component_bits = source->getType()->getScalarSizeInBits();
  const unsigned bits = element->getScalarSizeInBits();
  llvm::Type* wide = builder.getIntNTy(std::bit_ceil(std::max(bits, component_bits)));
  Value* gathered = llvm::Constant::getNullValue(wide);
  for (unsigned component = start / component_bits; component * component_bits < start + bits;
       ++component) {
    Value* part =
        source->getType()->isVectorTy() ? builder.CreateExtractElement(source, component) : source;
    part = builder.CreateZExt(builder.CreateBitCast(part, builder.getIntNTy(component_bits)), wide);
    const unsigned position = component * component_bits;
    gathered = builder.CreateOr(position < start ? builder.CreateLShr(part, start - position)
                                                 : builder.CreateShl(part, position - start),
                                gathered);
  }
  return builder.CreateBitCast(builder.CreateTrunc(gathered, builder.getIntNTy(bits)), element);
}

Value* expand_cast(llvm::IRBuilder<>& builder, Value* source, llvm::Type* type) {
  auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  if (vector == nullptr) return extract_bits(builder, source, 0, type);
  Value* result = llvm::PoisonValue::get(type);
  for (unsigned component = 0; component < vector->getNumElements(); ++component) {
    Value* element = extract_bits(builder, source, component * type->getScalarSizeInBits(),
                                  vector->getElementType());
    result = builder.CreateInsertElement(result, element, component);
  }
  return result;
}

}  // namespace

void expand_casts_of_odd_widths(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (!llvm::isa<llvm::BitCastInst>(instruction)) continue;
    Value* source = instruction.getOperand(0);
    const std::array types{source->getType(), instruction.getType()};
    if (llvm::none_of(types, is_odd) || llvm::none_of(types, is_data_vector)) continue;
    llvm::IRBuilder<> builder(&instruction);
    replace(instruction, expand_cast(builder, source, instruction.getType()));
  }
}

}  // namespace r600cl::frontend
