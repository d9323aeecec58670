#include "compiler/frontend/check/instrument.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/frontend/check/objects.h"
#include "compiler/frontend/check/shadows.h"
#include "compiler/frontend/check/variables.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/optimise/locks.h"
#include "compiler/library/source_lines.h"

namespace r600cl::frontend {
namespace {

using compiler::CheckSite;
using llvm::Instruction;
using llvm::Value;
using Kind = CheckSite::Kind;

// Clang assigns to some of a vector's components by loading and storing all. Gives that load.
const llvm::LoadInst* updated_vector(const llvm::StoreInst& store) {
  const Value* value = store.getValueOperand();
  while (llvm::isa<llvm::InsertElementInst, llvm::ShuffleVectorInst>(value)) {
    value = llvm::cast<Instruction>(value)->getOperand(0);
  }
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  return load != nullptr && load->getPointerOperand() == store.getPointerOperand() ? load : nullptr;
}

class Instrumenter {
 public:
  Instrumenter(const Kernel& kernel, Importer& importer)
      : function_(*kernel.function),
        layout_(function_.getDataLayout()),
        importer_(importer),
        objects_(kernel),
        shadows_(layout_),
        b_(function_.getContext()) {}

  compiler::Checks run() {
    std::vector<Instruction*> original;
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function_)) {
      for (Instruction& instruction : *block) {
        original.push_back(&instruction);
        if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
          updated_vectors_.insert(updated_vector(*store));
        }
      }
    }
    enter();
    for (Instruction* instruction : original) visit(*instruction);
    shadows_.complete_phis();
    // From the end, as splitting a block moves all that follows.
    for (const Guard& guard : llvm::reverse(guards_)) apply(guard);
    for (Instruction* instruction : original) {
      if (!is_undefined_marker(*instruction)) continue;
      replace(*instruction, llvm::Constant::getNullValue(instruction->getType()));
    }
    return {objects_.all(), std::move(sites_)};
  }

 private:
  // An instruction that is to run only where a condition holds.
  struct Guard {
    Instruction* instruction;
    Value* condition;
  };

  static void apply(const Guard& guard) {
    Instruction& instruction = *guard.instruction;
    llvm::BasicBlock* before = instruction.getParent();
    Instruction* end = llvm::SplitBlockAndInsertIfThen(guard.condition, &instruction, false);
    llvm::BasicBlock* after = instruction.getParent();
    instruction.moveBefore(*end->getParent(), end->getIterator());
    if (instruction.use_empty()) return;
    llvm::PHINode* result = llvm::PHINode::Create(instruction.getType(), 2, "", after->begin());
    instruction.replaceAllUsesWith(result);
    result->addIncoming(&instruction, end->getParent());
    result->addIncoming(llvm::Constant::getNullValue(instruction.getType()), before);
  }

  Instruction* call(CheckSite site, Value* value = nullptr) {
    site.line = line_;
    sites_.push_back(site);
    if (value == nullptr) value = b_.getInt32(0);
    value = value->getType()->isPointerTy() ? b_.CreatePtrToInt(value, b_.getInt32Ty())
                                            : b_.CreateSExtOrTrunc(value, b_.getInt32Ty());
    llvm::FunctionCallee port = function_.getParent()->getOrInsertFunction(
        "__r600_host_call", b_.getInt32Ty(), b_.getInt32Ty(), b_.getInt32Ty(), b_.getInt32Ty());
    describe_intrinsic(*llvm::cast<llvm::Function>(port.getCallee()), Intrinsic::HostCall);
    return b_.CreateCall(port, {b_.getInt32(sites_.size() - 1), value, work_item_});
  }

  void call_if(Value* condition, const CheckSite& site, Value* value = nullptr) {
    if (condition != b_.getFalse()) guards_.push_back({call(site, value), condition});
  }

  Value* ask(llvm::StringRef work_item_function, u32 dimension) {
    llvm::Function* callee = importer_.import(
        fmt::format("_Z{}{}j", work_item_function.size(), work_item_function.str()));
    llvm::CallInst* result = b_.CreateCall(callee, b_.getInt32(dimension));
    result->setCallingConv(callee->getCallingConv());
    return result;
  }

  void enter() {
    llvm::BasicBlock& entry = function_.getEntryBlock();
    // All variables go first, where splitting the block leaves them.
    for (Instruction& instruction : llvm::make_early_inc_range(entry)) {
      if (llvm::isa<llvm::AllocaInst>(instruction) && &instruction != &entry.front()) {
        instruction.moveBefore(entry, entry.begin());
      }
    }
    b_.SetInsertPoint(entry.getFirstNonPHIOrDbgOrAlloca());
    work_item_ = b_.getInt32(0);
    Value* sizes = b_.getInt32(0);
    for (const u32 axis : {2, 1, 0}) {
      Value* scaled = b_.CreateMul(work_item_, ask("get_num_groups", axis));
      work_item_ = b_.CreateAdd(scaled, ask("get_group_id", axis));
    }
    for (const u32 axis : {2, 1, 0}) {
      Value* size = ask("get_local_size", axis);
      Value* scaled = b_.CreateMul(work_item_, size);
      work_item_ = b_.CreateAdd(scaled, ask("get_local_id", axis));
      sizes = b_.CreateOr(b_.CreateShl(sizes, compiler::kLocalSizeBits), size);
    }
    Value* is_first = b_.CreateIsNotNull(call({.kind = Kind::Enter}, sizes));
    b_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_first, b_.GetInsertPoint(), false));
    for (u32 object = 0; object < objects_.all().size(); ++object) {
      call({.kind = Kind::Declare, .object = object}, objects_.start_of(object));
    }
  }

  void visit(Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    // Promotion leaves some instructions without a line.
    if (const compiler::SourceLine line = library::source_line(instruction)) line_ = line;
    // A faulty address must reach the host as it is.
    instruction.dropPoisonGeneratingAnnotations();
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return visit_load(*load);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return visit_store(*store);
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) return visit_block(*block);
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) {
      return visit_atomic(instruction);
    }
    if (llvm::isa<llvm::ReturnInst>(instruction)) {
      call({.kind = Kind::Exit});
    } else if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
      call_if(shadows_.is_undefined(b_, instruction.getOperand(0)),
              {.kind = Kind::UndefinedBranch});
    } else if (auto* other = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
      visit_call(*other);
    }
    shadows_.propagate(instruction);
  }

  void visit_call(llvm::CallInst& instruction) {
    if (instruction.getIntrinsicID() == llvm::Intrinsic::lifetime_start) {
      Value* variable = instruction.getArgOperand(instruction.arg_size() - 1);
      const auto* object = llvm::cast<llvm::ConstantInt>(objects_.number_of(variable));
      call({.kind = Kind::Forget, .object = static_cast<u32>(object->getZExtValue())});
    } else if (find_intrinsic(instruction.getCalledFunction()->getName()) == Intrinsic::Barrier) {
      call({.kind = Kind::Barrier}, instruction.getArgOperand(0));
    }
  }

  // Floats are defined or not as a whole, and integers by the byte if the reply has room for that.
  CheckSite site_for(Kind kind, llvm::Type* type, llvm::Align alignment) const {
    const u32 bytes = layout_.getTypeStoreSize(type);
    u32 units = 1;
    if (type->isIntOrIntVectorTy() && layout_.typeSizeEqualsStoreSize(type) &&
        bytes <= compiler::kMaxUnits) {
      units = bytes;
    } else if (const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
               vector != nullptr && vector->getNumElements() <= compiler::kMaxUnits) {
      units = vector->getNumElements();
    }
    return {.kind = kind,
            .units = static_cast<u8>(units),
            .bytes = bytes,
            .alignment = static_cast<u32>(alignment.value())};
  }

  // The type in which a shadow has one component for each unit.
  llvm::Type* in_units(llvm::Type* shadow, u32 units) {
    return llvm::FixedVectorType::get(b_.getIntNTy(shadow->getPrimitiveSizeInBits() / units),
                                      units);
  }

  // Returns the reply.
  Value* access(CheckSite site, Value* pointer) {
    const unsigned space = pointer->getType()->getPointerAddressSpace();
    if (space == kParameterSpace) return b_.getInt32(0);
    site.space = static_cast<compiler::MemorySpace>(space);
    call_if(shadows_.is_undefined(b_, pointer), {.kind = Kind::UndefinedAddress});
    Value* object = objects_.number_of(pointer);
    if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(object)) {
      site.object = known->getZExtValue();
    } else {
      site.object = compiler::kChosenObject;
      call({.kind = Kind::Choose}, object);
    }
    for (const Subscript& subscript : subscripts_of(*pointer)) {
      Value* limit = llvm::ConstantInt::get(subscript.index->getType(), subscript.elements);
      call_if(b_.CreateICmpUGE(subscript.index, limit),
              {.kind = Kind::Index, .bytes = subscript.elements, .object = site.object},
              subscript.index);
    }
    return call(site, pointer);
  }

  void skip_if_faulty(Instruction& instruction, Value* reply) {
    guards_.push_back({&instruction, b_.CreateIsNull(b_.CreateAnd(reply, compiler::kSkipAccess))});
  }

  void visit_load(llvm::LoadInst& load) {
    CheckSite site = site_for(Kind::Read, load.getType(), load.getAlign());
    site.is_volatile = load.isVolatile();
    site.is_partial = updated_vectors_.contains(&load);
    Value* reply = access(site, load.getPointerOperand());
    skip_if_faulty(load, reply);

    llvm::Type* type = shadows_.type_for(load.getType());
    auto* parts = llvm::cast<llvm::FixedVectorType>(in_units(type, site.units));
    Value* shadow = llvm::PoisonValue::get(parts);
    for (u32 unit = 0; unit < site.units; ++unit) {
      Value* all = b_.CreateAShr(b_.CreateShl(reply, 31 - unit), 31);
      shadow =
          b_.CreateInsertElement(shadow, b_.CreateSExtOrTrunc(all, parts->getElementType()), unit);
    }
    shadows_.set(&load, b_.CreateBitCast(shadow, type));
  }

  Value* undefined_units(Value* value, u32 units) {
    Value* shadow = shadows_.of(value);
    Value* parts = b_.CreateBitCast(shadow, in_units(shadow->getType(), units));
    Value* mask = b_.getInt32(0);
    for (u32 unit = 0; unit < units; ++unit) {
      Value* is_set = b_.CreateIsNotNull(b_.CreateExtractElement(parts, unit));
      mask = b_.CreateOr(mask, b_.CreateSelect(is_set, b_.getInt32(1U << unit), b_.getInt32(0)));
    }
    return mask;
  }

  // In the bits above the units. It tells writes of one value, which are no race, from others.
  Value* hash_of(Value* value) {
    constexpr u32 kGoldenRatio = 0x9E3779B1;
    if (!value->getType()->isSingleValueType() || value->getType()->isTargetExtTy()) {
      return b_.getInt32(0);
    }
    Value* bits =
        b_.CreateBitOrPointerCast(b_.CreateFreeze(value), shadows_.type_for(value->getType()));
    const u32 width = bits->getType()->getPrimitiveSizeInBits();
    bits = b_.CreateBitCast(bits, b_.getIntNTy(width));
    Value* hash = b_.getInt32(0);
    for (u32 done = 0; done < width; done += 32) {
      Value* dword = b_.CreateZExtOrTrunc(b_.CreateLShr(bits, done), b_.getInt32Ty());
      hash = b_.CreateMul(b_.CreateXor(hash, dword), b_.getInt32(kGoldenRatio));
      hash = b_.CreateXor(hash, b_.CreateLShr(hash, 15));
      hash = b_.CreateMul(hash, b_.getInt32(kGoldenRatio));
    }
    return b_.CreateAnd(hash, ~compiler::kAllUnits);
  }

  void describe_data(Value* value, u32 units, const Value& pointer) {
    Value* data = undefined_units(value, units);
    if (pointer.getType()->getPointerAddressSpace() != kPrivateSpace) {
      data = b_.CreateOr(data, hash_of(value));
    }
    if (data != b_.getInt32(0)) call({.kind = Kind::Data}, data);
  }

  void visit_store(llvm::StoreInst& store) {
    Value* value = store.getValueOperand();
    CheckSite site = site_for(Kind::Write, value->getType(), store.getAlign());
    site.is_partial = value->getType()->isVectorTy() &&
                      (updated_vector(store) != nullptr || llvm::isa<llvm::LoadInst>(value));
    describe_data(value, site.units, *store.getPointerOperand());
    skip_if_faulty(store, access(site, store.getPointerOperand()));
  }

  void visit_atomic(Instruction& atomic) {
    const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
    Value* value = atomic.getOperand(update != nullptr ? 1 : 2);
    const u32 bytes = layout_.getTypeStoreSize(value->getType());
    call_if(shadows_.is_undefined(b_, value), {.kind = Kind::Data}, b_.getInt32(1));
    const CheckSite site{
        .kind = Kind::Atomic,
        .acquires = !atomic.use_empty(),
        .replaces = update != nullptr && update->getOperation() == llvm::AtomicRMWInst::Xchg,
        .bytes = bytes,
        .alignment = bytes};
    skip_if_faulty(atomic, access(site, atomic.getOperand(0)));
  }

  void visit_block(llvm::MemIntrinsic& block) {
    const auto part = [&](Kind kind, Value* pointer, llvm::MaybeAlign alignment) {
      call({.kind = Kind::Length}, block.getLength());
      const auto aligned = static_cast<u32>(alignment.valueOrOne().value());
      return access({.kind = kind, .is_partial = true, .alignment = aligned}, pointer);
    };
    const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block);
    Value* reply = b_.getInt32(0);
    const bool has_source = copy != nullptr && copy->getSourceAddressSpace() != kParameterSpace;
    if (has_source) reply = part(Kind::CopyFrom, copy->getRawSource(), copy->getSourceAlign());
    Value* written =
        part(has_source ? Kind::CopyTo : Kind::Write, block.getRawDest(), block.getDestAlign());
    skip_if_faulty(block, b_.CreateOr(reply, written));
  }

  llvm::Function& function_;
  const llvm::DataLayout& layout_;
  Importer& importer_;
  CheckedObjects objects_;
  Shadows shadows_;
  llvm::IRBuilder<> b_;
  Value* work_item_ = nullptr;
  compiler::SourceLine line_;
  llvm::SmallPtrSet<const llvm::LoadInst*, 8> updated_vectors_;
  std::vector<Guard> guards_;
  std::vector<CheckSite> sites_;
};

}  // namespace

void add_checks(Kernel& kernel, Importer& importer, Optimizer& optimizer) {
  inline_for_checks(*kernel.function);
  promote_safe_variables(*kernel.function, optimizer);
  fence_busy_waits(kernel);  // makes atomics of the volatile accesses that hand over a lock
  kernel.info.checks = Instrumenter(kernel, importer).run();
}

}  // namespace r600cl::frontend
