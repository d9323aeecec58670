#include "compiler/llvm_backend/adapt.h"

#include <numbers>

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsR600.h>

#include "compiler/frontend/error.h"
#include "compiler/frontend/intrinsics.h"

namespace r600cl::llvm_backend {
namespace {

using frontend::Intrinsic;
using llvm::Value;
namespace id = llvm::Intrinsic;

// At a constant address this becomes an operand; otherwise a fetch through resource 3.
Value* load_parameter(llvm::IRBuilder<>& builder, Value* offset) {
  Value* address = builder.CreateIntToPtr(offset, builder.getPtrTy(frontend::kParameterSpace));
  llvm::LoadInst* load = builder.CreateLoad(builder.getInt32Ty(), address);
  load->setMetadata(llvm::LLVMContext::MD_invariant_load,
                    llvm::MDNode::get(builder.getContext(), {}));
  return load;
}

Value* packed_bytes(llvm::IRBuilder<>& builder, llvm::CallInst& call) {
  Value* packed = builder.getInt32(0);
  for (const llvm::Use& real : call.args()) {
    Value* byte = builder.CreateAnd(builder.CreateFPToUI(real, builder.getInt32Ty()), 0xFF);
    packed = builder.CreateOr(packed, builder.CreateShl(byte, u64{8} * real.getOperandNo()));
  }
  return packed;
}

Value* translate(Intrinsic intrinsic, llvm::CallInst& call) {
  llvm::IRBuilder<> builder(&call);
  Value* a = call.getArgOperand(0);
  const auto real = [&](double value) {
    return llvm::ConstantFP::get(builder.getFloatTy(), value);
  };
  const auto radians = [&] { return builder.CreateFMul(a, real(2 * std::numbers::pi)); };
  const auto read = [&](std::array<id::ID, 3> ids) {
    llvm::CallInst* value = builder.CreateIntrinsic(
        builder.getInt32Ty(), ids.at(llvm::cast<llvm::ConstantInt>(a)->getZExtValue()), {});
    if (const auto range = call.getRange()) value->addRangeRetAttr(*range);
    return value;
  };
  llvm::FastMathFlags approximate;
  approximate.setApproxFunc();
  builder.setFastMathFlags(approximate);

  switch (intrinsic) {
    case Intrinsic::Parameter: return load_parameter(builder, a);
    case Intrinsic::LocalId:
      return read({id::r600_read_tidig_x, id::r600_read_tidig_y, id::r600_read_tidig_z});
    case Intrinsic::GroupId:
      return read({id::r600_read_tgid_x, id::r600_read_tgid_y, id::r600_read_tgid_z});
    case Intrinsic::Barrier:
      return builder.CreateIntrinsic(builder.getVoidTy(), id::r600_group_barrier, {});
    case Intrinsic::Fence: return nullptr;  // it has no way to wait for a store
    case Intrinsic::Recip: return builder.CreateFDiv(real(1), a);
    case Intrinsic::Rsqrt: return builder.CreateUnaryIntrinsic(id::r600_recipsqrt_ieee, a);
    case Intrinsic::Sqrt: return builder.CreateUnaryIntrinsic(id::sqrt, a);
    case Intrinsic::Exp2: return builder.CreateUnaryIntrinsic(id::amdgcn_exp2, a);
    case Intrinsic::Log2: return builder.CreateUnaryIntrinsic(id::log2, a);
    case Intrinsic::Sin: return builder.CreateUnaryIntrinsic(id::sin, radians());
    case Intrinsic::Cos: return builder.CreateUnaryIntrinsic(id::cos, radians());
    case Intrinsic::Fract: return builder.CreateFSub(a, builder.CreateUnaryIntrinsic(id::floor, a));
    case Intrinsic::FromHalf:
      return builder.CreateFPExt(
          builder.CreateBitCast(builder.CreateTrunc(a, builder.getInt16Ty()), builder.getHalfTy()),
          builder.getFloatTy());
    case Intrinsic::MulInt24: return builder.CreateMul(a, call.getArgOperand(1));
    case Intrinsic::MulUint24:
      return builder.CreateMul(builder.CreateAnd(a, 0xFF'FFFF),
                               builder.CreateAnd(call.getArgOperand(1), 0xFF'FFFF));
    case Intrinsic::Pack: return packed_bytes(builder, call);
    default:
      throw frontend::ProgramError(
          "LLVM's back end cannot read images, and lacks some media operations");
  }
}

// LLVM would make 16-bit accesses of these, at odd addresses too.
void split_if_unaligned(llvm::Instruction& access) {
  llvm::Type* type = llvm::getLoadStoreType(&access);
  const u64 size = access.getDataLayout().getTypeStoreSize(type);
  if (size == 1 || llvm::getLoadStoreAlignment(&access) > 1) return;
  llvm::IRBuilder<> builder(&access);
  auto* bytes_type = llvm::FixedVectorType::get(builder.getInt8Ty(), size);
  if (!llvm::CastInst::isBitCastable(type, bytes_type)) return;
  const auto address = [&](u32 byte) {
    return builder.CreatePtrAdd(llvm::getLoadStorePointerOperand(&access), builder.getInt32(byte));
  };

  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
    Value* bytes = builder.CreateBitCast(store->getValueOperand(), bytes_type);
    for (u32 i = 0; i < size; ++i)
      builder.CreateStore(builder.CreateExtractElement(bytes, i), address(i));
    store->eraseFromParent();
    return;
  }
  Value* bytes = llvm::PoisonValue::get(bytes_type);
  for (u32 i = 0; i < size; ++i) {
    bytes =
        builder.CreateInsertElement(bytes, builder.CreateLoad(builder.getInt8Ty(), address(i)), i);
  }
  frontend::replace(access, builder.CreateBitCast(bytes, type));
}

}  // namespace

void adapt(llvm::Function& kernel) {
  llvm::BasicBlock& entry = kernel.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.getFirstNonPHIOrDbgOrAlloca());
  for (llvm::Argument& parameter : kernel.args()) {
    Value* offset = builder.getInt32(frontend::parameter_offset(parameter));
    parameter.replaceAllUsesWith(
        builder.CreateIntToPtr(load_parameter(builder, offset), parameter.getType()));
  }
  for (const auto& [intrinsic, call] : frontend::intrinsic_calls(kernel)) {
    Value* value = translate(intrinsic, *call);
    if (!call->use_empty()) call->replaceAllUsesWith(value);
    call->eraseFromParent();
  }
  for (llvm::Instruction& access : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) split_if_unaligned(access);
  }
  // It has no instruction for this, so its fmin and fmax pass denormals on.
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(kernel))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (call != nullptr && call->getIntrinsicID() == id::canonicalize) {
      frontend::replace(*call, call->getArgOperand(0));
    }
  }
}

}  // namespace r600cl::llvm_backend
