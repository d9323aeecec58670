// Loads, stores, atomics and block transfers. Each becomes accesses of one aligned element, which
// merge_loads and delay_stores put together again once the unused ones are gone.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/backend/import/translator.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;

constexpr u32 kMaxAlignment = 16;
// A longer transfer is a loop.
constexpr u32 kMaxStraightElements = 32;

ir::Access moved(ir::Access access, u32 bytes) {
  access.offset += bytes;
  access.alignment = llvm::MinAlign(access.alignment, bytes);
  return access;
}

// The accesses that cover `bytes` bytes, with elements as large as alignment and `most` allow.
std::vector<ir::Access> elements_of(const ir::Access& whole, u32 bytes, u32 most = 4) {
  std::vector<ir::Access> elements;
  for (u32 done = 0; done < bytes; done += elements.back().element_bytes) {
    ir::Access& element = elements.emplace_back(moved(whole, done));
    element.element_bytes = std::min({most, u32{element.alignment}, std::bit_floor(bytes - done)});
  }
  return elements;
}

// A fetch unpacks four narrow elements at no cost, but more are cheaper as dwords.
u32 element_bytes_for(const std::vector<u32>& widths) {
  return widths.size() <= 4 && (widths[0] == 8 || widths[0] == 16) ? widths[0] / 8 : 4;
}

struct Member {
  llvm::Type* type;
  u32 offset;
};

std::vector<Member> members_of(llvm::Type* aggregate, const llvm::DataLayout& layout) {
  std::vector<Member> members;
  if (auto* record = llvm::dyn_cast<llvm::StructType>(aggregate)) {
    for (unsigned i = 0; i < record->getNumElements(); ++i) {
      const u32 offset = layout.getStructLayout(record)->getElementOffset(i).getFixedValue();
      members.push_back({record->getElementType(i), offset});
    }
  } else {
    llvm::Type* element = aggregate->getArrayElementType();
    const u32 stride = layout.getTypeAllocSize(element).getFixedValue();
    for (u32 i = 0; i < aggregate->getArrayNumElements(); ++i)
      members.push_back({element, i * stride});
  }
  return members;
}

std::optional<ir::AtomicOp> atomic_op(llvm::AtomicRMWInst::BinOp op) {
  using Rmw = llvm::AtomicRMWInst;
  switch (op) {
    case Rmw::Add: return ir::AtomicOp::Add;
    case Rmw::Sub: return ir::AtomicOp::Sub;
    case Rmw::And: return ir::AtomicOp::And;
    case Rmw::Or: return ir::AtomicOp::Or;
    case Rmw::Xor: return ir::AtomicOp::Xor;
    case Rmw::Min: return ir::AtomicOp::Min;
    case Rmw::Max: return ir::AtomicOp::Max;
    case Rmw::UMin: return ir::AtomicOp::MinUnsigned;
    case Rmw::UMax: return ir::AtomicOp::MaxUnsigned;
    case Rmw::Xchg: return ir::AtomicOp::Exchange;
    default: return std::nullopt;
  }
}

}  // namespace

Translator::Pointer Translator::pointer_of(const llvm::Value* pointer, llvm::MaybeAlign alignment,
                                           bool is_volatile) {
  const u32 zeros = llvm::computeKnownBits(pointer, layout_).countMinTrailingZeros();
  const u64 known = std::max(alignment.valueOrOne().value(), u64{1} << zeros);
  ir::Access access{.alignment = static_cast<u8>(std::min<u64>(known, kMaxAlignment))};
  switch (pointer->getType()->getPointerAddressSpace()) {
    case library::kGlobalSpace:
      access.object = objects_.object_of(pointer);
      access.is_volatile = is_volatile;
      break;
    case library::kConstantSpace: access.read_only = true; break;
    case library::kLocalSpace:
      access.space = ir::Space::Local;
      access.is_volatile = is_volatile;
      break;
    case library::kPrivateSpace:
      access.space = ir::Space::Private;
      access.object = objects_.object_of(pointer);
      break;
    default: refuse(*pointer);
  }
  return {word(pointer), access};
}

Components Translator::load(const Pointer& from, llvm::Type* type) {
  Components parts;
  if (type->isAggregateType()) {
    for (const Member& member : members_of(type, layout_)) {
      llvm::append_range(parts,
                         load({from.address, moved(from.access, member.offset)}, member.type));
    }
    return parts;
  }
  const std::vector<u32> widths = widths_of(type);
  const u32 bytes = layout_.getTypeStoreSize(type).getFixedValue();
  for (const ir::Access& element : elements_of(from.access, bytes, element_bytes_for(widths))) {
    const ir::Value value = builder_.emit(ir::Load{element}, {from.address}, 1)[0];
    parts.push_back({element.element_bytes * 8U, {value}});
  }
  return integers().regroup(parts, widths);
}

void Translator::store(const Pointer& to, llvm::Type* type, const Components& data) {
  if (type->isAggregateType()) {
    auto next = data.begin();
    for (const Member& member : members_of(type, layout_)) {
      const auto start = std::exchange(next, next + std::ssize(widths_of(member.type)));
      store({to.address, moved(to.access, member.offset)}, member.type, {start, next});
    }
    return;
  }
  const auto elements = elements_of(to.access, layout_.getTypeStoreSize(type).getFixedValue());
  std::vector<u32> widths;
  for (const ir::Access& element : elements) widths.push_back(element.element_bytes * 8);
  for (const auto& [element, part] : llvm::zip(elements, integers().regroup(data, widths))) {
    builder_.emit(ir::Store{element}, {to.address, part.low()});
  }
}

Components Translator::atomic(const llvm::Instruction& instruction) {
  const Pointer place = pointer_of(instruction.getOperand(0), llvm::Align(4), false);
  const Scalar operand = scalar(instruction.getOperand(1));
  if (operand.bits != 32) refuse(instruction);
  if (const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
    const auto op = atomic_op(update->getOperation());
    if (!op) refuse(instruction);
    return {
        dword(builder_.emit(ir::Atomic{place.access, *op}, {place.address, operand.low()}, 1)[0])};
  }
  const ir::Value old =
      builder_.emit(ir::Atomic{place.access, ir::AtomicOp::CompareExchange},
                    {place.address, word(instruction.getOperand(2)), operand.low()}, 1)[0];
  return {dword(old), truth(builder_.alu(SetEInt, old, operand.low()))};
}

void Translator::transfer(const llvm::MemIntrinsic& call) {
  const Pointer to = pointer_of(call.getRawDest(), call.getDestAlign(), call.isVolatile());
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  Pointer from = to;
  Operand pattern;
  if (copy != nullptr) {
    from = pointer_of(copy->getRawSource(), copy->getSourceAlign(), call.isVolatile());
  } else {
    const Operand byte =
        builder_.extract(word(llvm::cast<llvm::MemSetInst>(call).getValue()), 0, 8);
    pattern = builder_.multiply(byte, literal(0x01010101));
  }
  const u32 unit = std::min({to.access.alignment, from.access.alignment, u8{4}});

  // All loads come first, so that the bytes may overlap.
  const auto move = [&](const ir::Builder& b, Operand position, u32 bytes, u32 alignment) {
    const auto elements = [&](const Pointer& place) {
      ir::Access access = place.access;
      access.alignment = llvm::MinAlign(access.alignment, alignment);
      return elements_of(access, bytes, unit);
    };
    const std::vector<ir::Access> targets = elements(to);
    std::vector<Operand> data(targets.size(), pattern);
    if (copy != nullptr) {
      const Operand source = b.add(from.address, position);
      for (const auto& [i, element] : llvm::enumerate(elements(from))) {
        data[i] = b.emit(ir::Load{element}, {source}, 1)[0];
      }
    }
    const Operand target = b.add(to.address, position);
    for (size_t i = 0; i < data.size(); ++i) b.emit(ir::Store{targets[i]}, {target, data[i]});
  };

  const Operand length = word(call.getLength());
  if (length.is_literal() && length.bits <= kMaxStraightElements * unit) {
    move(builder_, ir::kFalse, length.bits, kMaxAlignment);
    return;
  }
  const bool may_overlap = llvm::isa<llvm::MemMoveInst>(call);
  const u32 zeros = llvm::computeKnownBits(call.getLength(), layout_).countMinTrailingZeros();
  const u32 step = length.is_literal() && !may_overlap
                       ? 8 * unit
                       : std::min(8 * unit, 1U << std::min(zeros, 5U));
  const Operand end = builder_.bit_and(length, literal(-step));
  const Operand backward =
      may_overlap ? builder_.alu(SetGtUint, to.address, from.address) : ir::kFalse;
  const Operand last = builder_.subtract(end, literal(step));

  ir::Function& function = builder_.function();
  ir::Loop loop{.phis = {{.result = function.new_value(), .initial = ir::kFalse}}};
  const ir::Builder body(function, loop.body);
  const Operand done = loop.phis[0].result;
  move(body, body.select(backward, body.subtract(last, done), done), step, step);
  loop.phis[0].next = body.add(done, literal(step));
  loop.body.emplace_back(ir::Break{.condition = {SetGeUint, {loop.phis[0].next, end}}});
  ir::If guard{.condition = ir::where_set(end)};
  guard.then_region.emplace_back(std::move(loop));
  builder_.region().emplace_back(std::move(guard));
  if (length.is_literal()) move(builder_, end, length.bits % step, step);
}

}  // namespace r600cl::backend
