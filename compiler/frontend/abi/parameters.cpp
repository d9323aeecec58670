#include "compiler/frontend/abi/parameters.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/abi/abi.h"
#include "compiler/frontend/error.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::frontend {
namespace {

constexpr llvm::StringLiteral kBufferName = "r600.parameters";

using llvm::IRBuilder;
using llvm::Value;

// Up to four bytes, in the low bits.
Value* read_piece(IRBuilder<>& builder, Value* offset, u64 bytes, llvm::Align alignment) {
  if (alignment >= 4) return create_parameter(builder, offset);
  const auto dword_at = [&](Value* byte) {
    return create_parameter(builder, builder.CreateAnd(byte, ~3U));
  };
  Value* shift = builder.CreateShl(builder.CreateAnd(offset, 3), 3);
  if (bytes <= alignment.value()) return builder.CreateLShr(dword_at(offset), shift);
  Value* last = builder.CreateAdd(offset, builder.getInt32(bytes - 1));
  return builder.CreateIntrinsic(llvm::Intrinsic::fshr, builder.getInt32Ty(),
                                 {dword_at(last), dword_at(offset), shift});
}

Value* read(IRBuilder<>& builder, llvm::Type* type, Value* offset, llvm::Align alignment) {
  const llvm::DataLayout& layout = builder.GetInsertBlock()->getDataLayout();
  const auto at = [&](u64 byte) { return builder.CreateAdd(offset, builder.getInt32(byte)); };
  const auto read_at = [&](llvm::Type* part, u64 byte) {
    return read(builder, part, at(byte), llvm::commonAlignment(alignment, byte));
  };

  Value* whole = llvm::PoisonValue::get(type);
  if (auto* structure = llvm::dyn_cast<llvm::StructType>(type)) {
    for (const auto& [i, field] : llvm::enumerate(structure->elements())) {
      const u64 byte = layout.getStructLayout(structure)->getElementOffset(i);
      whole = builder.CreateInsertValue(whole, read_at(field, byte), i);
    }
    return whole;
  }
  if (type->isArrayTy()) {
    llvm::Type* element = type->getArrayElementType();
    for (unsigned i = 0; i < type->getArrayNumElements(); ++i) {
      whole = builder.CreateInsertValue(whole,
                                        read_at(element, i * layout.getTypeAllocSize(element)), i);
    }
    return whole;
  }
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type)) {
    llvm::Type* element = vector->getElementType();
    for (unsigned i = 0; i < vector->getNumElements(); ++i) {
      whole = builder.CreateInsertElement(
          whole, read_at(element, i * layout.getTypeStoreSize(element)), i);
    }
    return whole;
  }

  llvm::Type* bits = builder.getIntNTy(layout.getTypeSizeInBits(type));
  const u64 size = layout.getTypeStoreSize(type);
  for (u64 byte = 0; byte < size; byte += 4) {
    Value* piece = builder.CreateZExtOrTrunc(
        read_piece(builder, at(byte), std::min<u64>(4, size - byte), alignment), bits);
    whole = byte == 0 ? piece : builder.CreateOr(whole, builder.CreateShl(piece, 8 * byte));
  }
  return builder.CreateBitOrPointerCast(whole, type);
}

// The byte offset that a pointer into the buffer stands for.
class Offsets {
 public:
  explicit Offsets(llvm::Function& kernel)
      : layout_(kernel.getDataLayout()), builder_(kernel.getContext()) {}

  Value* of(Value* pointer) {
    if (Value* known = offsets_.lookup(pointer)) return known;
    Value* offset = compute(pointer);
    return offsets_[pointer] = offset;
  }

 private:
  Value* compute(Value* pointer) {
    if (auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer)) {
      Value* base = of(step->getPointerOperand());
      if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(step)) {
        builder_.SetInsertPoint(instruction);
      }
      return builder_.CreateAdd(base, llvm::emitGEPOffset(&builder_, layout_, step));
    }
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(pointer)) {
      Value* yes = of(choice->getTrueValue());
      Value* no = of(choice->getFalseValue());
      builder_.SetInsertPoint(choice);
      return builder_.CreateSelect(choice->getCondition(), yes, no);
    }
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(pointer)) {
      builder_.SetInsertPoint(phi);
      llvm::PHINode* offset = builder_.CreatePHI(builder_.getInt32Ty(), phi->getNumOperands());
      offsets_[phi] = offset;
      for (const llvm::Use& way : phi->incoming_values()) {
        offset->addIncoming(of(way), phi->getIncomingBlock(way));
      }
      return offset;
    }
    if (auto* frozen = llvm::dyn_cast<llvm::FreezeInst>(pointer)) return of(frozen->getOperand(0));
    if (llvm::isa<llvm::GlobalVariable, llvm::UndefValue>(pointer)) return builder_.getInt32(0);
    throw std::logic_error("a pointer into a struct argument has an unknown origin");
  }

  const llvm::DataLayout& layout_;
  IRBuilder<> builder_;
  llvm::DenseMap<Value*, Value*> offsets_;
};

llvm::Align alignment_at(const Value* offset, llvm::Align promised) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(offset);
  return constant != nullptr ? llvm::commonAlignment(llvm::Align(4), constant->getZExtValue())
                             : promised;
}

void lower_load(llvm::LoadInst& load, Value* offset) {
  IRBuilder<> builder(&load);
  replace(load, read(builder, load.getType(), offset, alignment_at(offset, load.getAlign())));
}

void lower_copy(llvm::MemTransferInst& copy, Value* offset) {
  const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy.getLength());
  if (length == nullptr) throw ProgramError("a copy from a struct argument needs a constant size");
  IRBuilder<> builder(&copy);
  const llvm::Align alignment = alignment_at(offset, copy.getSourceAlign().valueOrOne());
  for (u64 byte = 0, size = length->getZExtValue(); byte < size;) {
    const u64 piece = std::min<u64>(4, std::bit_floor(size - byte));
    Value* value = read(builder, builder.getIntNTy(8 * piece),
                        builder.CreateAdd(offset, builder.getInt32(byte)),
                        llvm::commonAlignment(alignment, byte));
    builder.CreateAlignedStore(value,
                               builder.CreateInBoundsPtrAdd(copy.getDest(), builder.getInt32(byte)),
                               llvm::commonAlignment(copy.getDestAlign().valueOrOne(), byte));
    byte += piece;
  }
  copy.eraseFromParent();
}

}  // namespace

llvm::Value* read_parameter(llvm::IRBuilder<>& builder, llvm::Type* type, u32 offset) {
  return read(builder, type, builder.getInt32(offset), llvm::Align(4));
}

llvm::Constant* parameter_pointer(llvm::Module& module, u32 offset) {
  IRBuilder<> builder(module.getContext());
  llvm::GlobalVariable* buffer = module.getNamedGlobal(kBufferName);
  if (buffer == nullptr) {
    buffer = new llvm::GlobalVariable(
        module, llvm::ArrayType::get(builder.getInt8Ty(), compiler::kMaxParameterBytes), true,
        llvm::GlobalValue::ExternalLinkage, nullptr, kBufferName, nullptr,
        llvm::GlobalValue::NotThreadLocal, kParameterSpace);
    buffer->setAlignment(llvm::Align(256));
  }
  return llvm::cast<llvm::Constant>(builder.CreateInBoundsPtrAdd(buffer, builder.getInt32(offset)));
}

void lower_parameter_pointers(llvm::Function& kernel) {
  std::vector<std::pair<llvm::Instruction*, Value*>> readers;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    Value* pointer = nullptr;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction))
      pointer = load->getPointerOperand();
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&instruction))
      pointer = copy->getRawSource();
    if (pointer != nullptr && pointer->getType()->getPointerAddressSpace() == kParameterSpace) {
      readers.emplace_back(&instruction, pointer);
    }
  }

  // All the offsets first, as one may be computed from what another reader loads.
  Offsets offsets(kernel);
  std::vector<llvm::WeakTrackingVH> found;
  for (const auto& [reader, pointer] : readers) found.emplace_back(offsets.of(pointer));
  for (const auto& [reader, offset] : llvm::zip(llvm::make_first_range(readers), found)) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(reader)) {
      lower_load(*load, offset);
    } else {
      lower_copy(llvm::cast<llvm::MemTransferInst>(*reader), offset);
    }
  }
}

}  // namespace r600cl::frontend
