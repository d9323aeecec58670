// Calls of LLVM's intrinsics, and of the functions that stand for the hardware.
#include "compiler/abi/abi.h"
#include "compiler/backend/import/translator.h"
#include "hardware/isa/floats.h"
#include "support/host_port.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;
namespace intrinsic = llvm::Intrinsic;

constexpr u32 kHostPortObject = ir::kAnyObject - 1;  // apart from every buffer

// The intrinsic that a reduction applies from component to component, if it is one of those.
intrinsic::ID reduction_step(intrinsic::ID id) {
  switch (id) {
    case intrinsic::vector_reduce_smin: return intrinsic::smin;
    case intrinsic::vector_reduce_smax: return intrinsic::smax;
    case intrinsic::vector_reduce_umin: return intrinsic::umin;
    case intrinsic::vector_reduce_umax: return intrinsic::umax;
    case intrinsic::vector_reduce_fmin: return intrinsic::minnum;
    case intrinsic::vector_reduce_fmax: return intrinsic::maxnum;
    default: return id;
  }
}

}  // namespace

Components Translator::call(const llvm::CallInst& call) {
  const auto* known = llvm::dyn_cast<llvm::IntrinsicInst>(&call);
  if (known == nullptr) return hardware_call(call);
  if (known->isAssumeLikeIntrinsic()) return {};
  if (const auto* bytes = llvm::dyn_cast<llvm::MemIntrinsic>(known)) {
    transfer(*bytes);
    return {};
  }
  if (const auto* checked = llvm::dyn_cast<llvm::BinaryOpIntrinsic>(known))
    return with_overflow(*checked);

  const std::vector<u32> widths = widths_of(call.getType());
  if (widths.empty() || call.arg_empty() || call.getType()->isStructTy()) refuse(call);
  const intrinsic::ID id = reduction_step(known->getIntrinsicID());
  const llvm::Type* type = call.getArgOperand(0)->getType()->getScalarType();
  const auto compute = [&](const Components& in) -> Scalar {
    if (type->isDoubleTy()) {
      if (const auto result = double_intrinsic(call, id, in)) return *result;
    } else if (!type->isFloatTy()) {
      if (const auto result = integer_intrinsic(id, in, widths[0])) return *result;
    } else if (const auto result = float_intrinsic(id, in)) {
      return {widths[0], {*result}};
    }
    refuse(call);
  };
  if (!call.getCalledFunction()->getName().starts_with("llvm.vector.reduce.")) {
    return each_component(widths.size(), call.args(), compute);
  }
  Components all;
  for (const llvm::Use& argument : call.args()) llvm::append_range(all, components(argument));
  for (size_t i = 1; i < all.size(); ++i) all[0] = compute({all[0], all[i]});
  return {all[0]};
}

Components Translator::hardware_call(const llvm::CallInst& call) {
  const llvm::Function* callee = call.getCalledFunction();
  const library::IntrinsicInfo* info =
      callee == nullptr ? nullptr : library::intrinsic_named(callee->getName());
  if (info == nullptr) refuse(call);
  if (hw::info(info->op).is_double()) return {double_call(call, info->op)};
  std::array<Operand, 6> in;
  for (size_t i = 0; i < call.arg_size(); ++i) in.at(i) = word(call.getArgOperand(i));
  const auto fixed = [&](size_t index, u32 limit) {
    if (!in[index].is_literal() || in[index].bits >= limit) refuse(call);
    return static_cast<u8>(in[index].bits);
  };
  const auto emit = [&](const ir::Operation& what, const ir::Operands& operands, size_t count) {
    Components result;
    for (const ir::Value value : builder_.emit(what, operands, count))
      result.push_back(dword(value));
    return result;
  };

  using library::Intrinsic;
  switch (info->intrinsic) {
    case Intrinsic::LocalId: return {dword(inputs_[0][fixed(0, 3)])};
    case Intrinsic::GroupId: return {dword(inputs_[1][fixed(0, 3)])};
    case Intrinsic::Parameter:
      if (in[0].is_literal()) return {dword(ir::constant(in[0].bits / 4))};
      return emit(ir::Load{{.space = ir::Space::Arguments, .read_only = true}}, {in[0]}, 1);
    case Intrinsic::Barrier:
      if ((in[0].bits & compiler::kGlobalFence) != 0) emit(ir::Fence{}, {}, 0);
      return emit(ir::Barrier{}, {}, 0);
    case Intrinsic::Fence:
      return emit(ir::Fence{.local_only = (in[0].bits & compiler::kGlobalFence) == 0,
                            .polls = (in[0].bits & compiler::kPollFence) != 0},
                  {}, 0);
    case Intrinsic::HostCall:
      return emit(
          ir::Atomic{{.object = kHostPortObject}, ir::AtomicOp::CompareExchange},
          {builder_.add(builder_.shift_left(in[0], 2), literal(kHostPortAddress)), in[1], in[2]},
          1);
    case Intrinsic::Pack: return emit(ir::WideAlu{info->op}, {in[0], in[1], in[2], in[3]}, 1);
    case Intrinsic::TextureLoad:
      return emit(ir::Texture{hw::TexOp::Ld, fixed(0, 256)}, {in[1], in[2], in[3], ir::kFalse}, 4);
    case Intrinsic::TextureSample:
      return emit(ir::Texture{hw::TexOp::SampleL, fixed(0, 256), fixed(1, 32), fixed(2, 2) != 0},
                  {in[3], in[4], in[5], ir::kFalse}, 4);
    default:
      if (info->op == Nop) refuse(call);
      return {dword(builder_.alu(info->op, in[0], in[1], in[2]))};
  }
}

// Saturating operations too, which put a limit in place of a result that has overflowed.
Components Translator::with_overflow(const llvm::BinaryOpIntrinsic& call) {
  const Integers ints = integers();
  const Sign sign = call.isSigned() ? Sign::Signed : Sign::Unsigned;
  const bool subtracts = call.getBinaryOp() == llvm::Instruction::Sub;
  const bool multiplies = call.getBinaryOp() == llvm::Instruction::Mul;
  const bool saturates = llvm::isa<llvm::SaturatingInst>(call);
  Components overflows;
  const size_t count = widths_of(call.getLHS()->getType()).size();
  Components results = each_component(count, call.args(), [&](const Components& in) {
    const u32 bits = in[0].bits;
    const Scalar zero = Integers::constant(bits, 0);
    const Scalar ones = Integers::constant(bits, -1);
    const Scalar largest =
        sign == Sign::Signed ? ints.shift_right(ones, dword(literal(1)), Sign::Unsigned) : ones;
    const Scalar least = ints.wordwise(XorInt, largest, ones);
    const auto compute = [&](const Scalar& a, const Scalar& b) {
      return multiplies ? ints.multiply(a, b) : (subtracts ? ints.subtract(a, b) : ints.add(a, b));
    };
    const auto exact = [&](u32 width) {
      const Scalar a = ints.resize(in[0], width, sign);
      return compute(a, ints.resize(in[1], width, sign));
    };
    if (saturates && bits < 31) {
      const Scalar result = exact(32);
      const Scalar raised = ints.maximum(result, ints.resize(least, 32, sign), Sign::Signed);
      return Scalar{bits, ints.minimum(raised, ints.resize(largest, 32, sign), Sign::Signed).words};
    }
    Scalar wrapped = compute(in[0], in[1]);
    Operand overflow;
    if (multiplies) {
      const Scalar full = exact(2 * bits);
      overflow = builder_.bit_not(ints.equal(full, ints.resize(wrapped, 2 * bits, sign)));
    } else {
      // The result must lie on that side of the first operand to which the second moves it.
      const Operand backward =
          subtracts ? ints.greater(wrapped, in[0], sign) : ints.greater(in[0], wrapped, sign);
      overflow = sign == Sign::Signed ? builder_.bit_xor(backward, ints.negative(in[1])) : backward;
    }
    overflows.push_back(truth(overflow));
    if (!saturates) return wrapped;
    if (sign == Sign::Unsigned) return ints.select(overflow, subtracts ? zero : ones, wrapped);
    return ints.select(overflow, ints.select(ints.negative(wrapped), largest, least), wrapped);
  });
  if (!saturates) llvm::append_range(results, overflows);
  return results;
}

std::optional<Scalar> Translator::integer_intrinsic(intrinsic::ID id, const Components& in,
                                                    u32 bits) {
  const Integers ints = integers();
  const auto order = [&](Sign sign) {
    const Operand below = ints.greater(in[1], in[0], sign);
    const Operand difference = builder_.subtract(below, ints.greater(in[0], in[1], sign));
    return ints.resize(dword(difference), bits, Sign::Signed);
  };
  switch (id) {
    case intrinsic::smin: return ints.minimum(in[0], in[1], Sign::Signed);
    case intrinsic::smax: return ints.maximum(in[0], in[1], Sign::Signed);
    case intrinsic::umin: return ints.minimum(in[0], in[1], Sign::Unsigned);
    case intrinsic::umax: return ints.maximum(in[0], in[1], Sign::Unsigned);
    case intrinsic::scmp: return order(Sign::Signed);
    case intrinsic::ucmp: return order(Sign::Unsigned);
    case intrinsic::abs: return ints.absolute(in[0]);
    case intrinsic::ctpop: return ints.count_ones(in[0]);
    case intrinsic::ctlz: return ints.leading_zeros(in[0]);
    case intrinsic::cttz: return ints.trailing_zeros(in[0]);
    case intrinsic::bswap: return ints.reverse_bytes(in[0]);
    case intrinsic::bitreverse: return ints.reverse_bits(in[0]);
    case intrinsic::fshl: return ints.funnel_left(in[0], in[1], in[2]);
    case intrinsic::fshr: return ints.funnel_right(in[0], in[1], in[2]);
    case intrinsic::expect:
    case intrinsic::expect_with_probability: return in[0];
    case intrinsic::vector_reduce_add: return ints.add(in[0], in[1]);
    case intrinsic::vector_reduce_mul: return ints.multiply(in[0], in[1]);
    case intrinsic::ptrmask:
    case intrinsic::vector_reduce_and: return ints.wordwise(AndInt, in[0], in[1]);
    case intrinsic::vector_reduce_or: return ints.wordwise(OrInt, in[0], in[1]);
    case intrinsic::vector_reduce_xor: return ints.wordwise(XorInt, in[0], in[1]);
    default: return std::nullopt;
  }
}

std::optional<Operand> Translator::float_intrinsic(intrinsic::ID id, const Components& in) {
  const ir::Builder& b = builder_;
  const Operand x = in[0].low();
  const Operand y = in.size() > 1 ? in[1].low() : ir::kUndefined;
  switch (id) {
    case intrinsic::fmuladd: return b.alu(MulAddIeee, x, y, in[2].low());
    case intrinsic::fma: return b.alu(Fma, x, y, in[2].low());
    case intrinsic::fabs: return b.bit_and(x, literal(~hw::kSignBit));
    case intrinsic::copysign: return b.alu(BfiInt, literal(hw::kSignBit), y, x);
    case intrinsic::floor: return b.alu(Floor, x);
    case intrinsic::ceil: return b.alu(Ceil, x);
    case intrinsic::trunc: return b.alu(Trunc, x);
    case intrinsic::rint: return b.alu(Rndne, x);
    case intrinsic::minnum: return b.alu(MinDx10, x, y);
    case intrinsic::maxnum: return b.alu(MaxDx10, x, y);
    case intrinsic::canonicalize: return b.alu(MulIeee, x, ir::float_literal(1));
    case intrinsic::vector_reduce_fadd: return b.alu(Add, x, y);
    case intrinsic::vector_reduce_fmul: return b.alu(MulIeee, x, y);
    default: return std::nullopt;
  }
}

}  // namespace r600cl::backend
