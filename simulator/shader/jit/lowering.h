// The JIT's instruction selection: the x86 instructions for each common micro-op. Tests hold every
// one to hw::evaluate().
#pragma once

#include <optional>

#include "hardware/isa/evaluate.h"
#include "simulator/shader/jit/vectors.h"
#include "simulator/shader/plan/micro_op.h"

namespace r600cl::sim {

// Where the values of a routine are.
class Values {
 public:
  virtual ~Values() = default;
  virtual Source source(Place place) = 0;
  virtual Source literal(u32 bits) = 0;
  virtual std::optional<u32> known(Place place) const = 0;
};

class Lowering {
 public:
  // `to` is none of the operands.
  Lowering(VectorAssembler& code, Values& values, const MicroOp& op, const Vector& to)
      : code_(code), values_(values), op_(op), to_(to) {}

  // Returns false, having emitted nothing, if only the interpreter can run it.
  bool emit() {
    if (op_.code == code_of(Special::ModifyOperand)) return modify_operand();
    if (op_.code == code_of(Special::ModifyResult)) return modify_result();
    if (const auto op = opcode_tested_by(op_.code)) {
      code_.compare(*relation_of(*op), operand(0), operand(1));
      code_.note_failures();
      return true;
    }
    const auto op = opcode_of(op_.code);
    return op && (floats(*op) || choices(*op) || integers(*op) || bits(*op) || conversions(*op));
  }

 private:
  using enum hw::AluOp;
  using Assembler = Xbyak::CodeGenerator;
  using Binary = void (Assembler::*)(const Xbyak::Xmm&, const Xbyak::Xmm&, const Xbyak::Operand&);
  using Loose = void (Assembler::*)(const Xbyak::Xmm&, const Xbyak::Operand&,
                                    const Xbyak::Operand&);
  using Rounding = VectorAssembler::Rounding;

  static constexpr u32 kOne = hw::bits_of(1.0F);

  bool modify_operand() {
    const u32 flipped = (op_.detail & kNeg) != 0 ? hw::kSignBit : 0;
    if ((op_.detail & kAbs) == 0) {
      code_.vxorps(to_, held(0), literal(flipped));
    } else if (flipped != 0) {
      code_.vorps(to_, held(0), literal(hw::kSignBit));
    } else {
      code_.vandps(to_, held(0), literal(~hw::kSignBit));
    }
    return true;
  }

  bool modify_result() {
    const u32 factor =
        hw::modify_result(kOne, static_cast<hw::OutputModifier>(op_.detail % kClamp), false);
    code_.vmulps(to_, held(0), literal(factor));
    if (op_.detail >= kClamp) {
      code_.vmaxps(to_, to_, literal(0));  // which also takes the place of a NaN
      code_.vminps(to_, to_, literal(kOne));
    }
    return true;
  }

  bool floats(hw::AluOp op) {
    switch (op) {
      case Add: binary(&Assembler::vaddps); break;
      case MulIeee: binary(&Assembler::vmulps); break;
      case MulAddIeee:
        code_.vmulps(to_, held(0), operand(1));
        code_.vaddps(to_, to_, operand(2));
        break;
      case Fma:
        code_.vmovups(to_, operand(2));
        code_.vfmadd231ps(to_, held(0), operand(1));
        break;
      case Trunc: code_.round(to_, operand(0), Rounding::TowardZero); break;
      case Rndne: code_.round(to_, operand(0), Rounding::Nearest); break;
      case Ceil: code_.round(to_, operand(0), Rounding::Up); break;
      case Floor: code_.round(to_, operand(0), Rounding::Down); break;
      case Fract:
        code_.round(to_, operand(0), Rounding::Down);
        code_.vsubps(to_, held(0), to_);
        break;
      case SqrtIeee: code_.vsqrtps(to_, operand(0)); break;
      case RecipIeee: code_.vdivps(to_, spare(literal(kOne)), operand(0)); break;
      case RecipSqrtIeee:
        code_.vsqrtps(to_, operand(0));
        code_.vdivps(to_, spare(literal(kOne)), to_);
        break;
      default: return false;
    }
    return true;
  }

  static std::optional<Relation> relation_of(hw::AluOp op) {
    using enum Relation;
    // clang-format off
    switch (op) {
      case SetE:      case SetEDx10:      case PredSetE:  case CndE:  return FloatEqual;
      case SetGt:     case SetGtDx10:     case PredSetGt: case CndGt: return FloatGreater;
      case SetGe:     case SetGeDx10:     case PredSetGe: case CndGe: return FloatAtLeast;
      case SetNe:     case SetNeDx10:     case PredSetNe:             return FloatUnequal;
      case SetEInt:   case PredSetEInt:   case CndEInt:               return Equal;
      case SetGtInt:  case PredSetGtInt:  case CndGtInt:              return Greater;
      case SetGeInt:  case PredSetGeInt:  case CndGeInt:              return AtLeast;
      case SetNeInt:  case PredSetNeInt:                              return Unequal;
      case SetGtUint: case PredSetGtUint:                             return UnsignedGreater;
      case SetGeUint: case PredSetGeUint:                             return UnsignedAtLeast;
      default:                                                        return std::nullopt;
    }
    // clang-format on
  }

  bool choices(hw::AluOp op) {
    const Source a = operand(0);
    const Source b = operand(1);
    if (op == MaxDx10 || op == MinDx10) {
      if (op == MaxDx10) choose(Relation::FloatAtLeast, a, b, a, b);
      if (op == MinDx10) choose(Relation::FloatGreater, b, a, a, b);
      choose(Relation::Unordered, b, b, a, to_);
      return true;
    }
    if (op == AddcUint) {
      code_.vpaddd(to_, held(0), b);
      choose(Relation::UnsignedGreater, a, to_, literal(1), literal(0));
      return true;
    }
    if (op == SubbUint) {
      choose(Relation::UnsignedGreater, b, a, literal(1), literal(0));
      return true;
    }
    const auto relation = relation_of(op);
    if (!relation) return false;
    if (info(op).operands == 3) {
      choose(*relation, a, literal(0), b, operand(2));
    } else if (info(op).sets_predicate()) {
      choose(*relation, a, b, literal(0), literal(kOne));
    } else {
      choose(*relation, a, b, literal(info(op).result == hw::AluType::Int ? ~0U : kOne),
             literal(0));
    }
    return true;
  }

  bool integers(hw::AluOp op) {
    switch (op) {
      case AddInt: binary(&Assembler::vpaddd); break;
      case SubInt: binary(&Assembler::vpsubd); break;
      case MaxInt: binary(&Assembler::vpmaxsd); break;
      case MinInt: binary(&Assembler::vpminsd); break;
      case MaxUint: binary(&Assembler::vpmaxud); break;
      case MinUint: binary(&Assembler::vpminud); break;
      case MulLoInt:
      case MulLoUint: binary(&Assembler::vpmulld); break;
      case MulHiInt: high_product(&Assembler::vpmuldq); break;
      case MulHiUint: high_product(&Assembler::vpmuludq); break;
      case MulUint24:
      case MulAddUint24:
      case MulInt24:
      case MulAddInt24:
        low_24_bits(to_, 0, op == MulInt24 || op == MulAddInt24);
        low_24_bits(code_.spare(0), 1, op == MulInt24 || op == MulAddInt24);
        code_.vpmulld(to_, to_, code_.spare(0));
        if (info(op).operands == 3) code_.vpaddd(to_, to_, operand(2));
        break;
      default: return false;
    }
    return true;
  }

  void low_24_bits(const Vector& to, u32 number, bool is_signed) {
    if (!is_signed) return code_.vandps(to, held(number), literal(0xFFFFFF));
    code_.vpslld(to, held(number), 8);
    code_.vpsrad(to, to, 8);
  }

  // The host multiplies the even lanes alone.
  void high_product(Binary multiply) {
    const Vector a = held(0);
    const Vector b = held(1);
    const Vector odd = code_.spare(0);
    code_.vpsrlq(odd, a, 32);
    code_.vpsrlq(to_, b, 32);
    (code_.*multiply)(odd, odd, to_);
    (code_.*multiply)(to_, a, b);
    code_.vshufps(to_, to_, odd, 0b11'01'11'01);
    code_.vpshufd(to_, to_, 0b11'01'10'00);
  }

  // A host's shift by 32 leaves nothing of the value.
  bool bits(hw::AluOp op) {
    const Vector other = code_.spare(0);
    switch (op) {
      case Mov: code_.vmovups(to_, operand(0)); break;
      case AndInt: binary(&Assembler::vandps); break;
      case OrInt: binary(&Assembler::vorps); break;
      case XorInt: binary(&Assembler::vxorps); break;
      case NotInt: code_.vxorps(to_, held(0), literal(~0U)); break;
      case AshrInt: code_.vpsravd(to_, held(0), count(1)); break;
      case LshrInt: code_.vpsrlvd(to_, held(0), count(1)); break;
      case LshlInt: code_.vpsllvd(to_, held(0), count(1)); break;
      case BfiInt: bit_select(); break;
      case BitAlignInt:
        if (const auto by = values_.known(op_.operand[2]);
            by && code_.is_wide() && op_.operand[0] == op_.operand[1]) {
          code_.vprord(to_, operand(0), *by & 31);
          break;
        }
        code_.vpsrlvd(to_, held(1), count(2));
        code_.vpsllvd(other, held(0), rest_of_count(2));
        code_.vorps(to_, to_, other);
        break;
      case BfeUint:
      case BfeInt: {
        const Binary right = op == BfeInt ? Binary{&Assembler::vpsravd} : &Assembler::vpsrlvd;
        (code_.*right)(to_, held(0), count(1));
        const Source unused = rest_of_count(2);
        code_.vpsllvd(to_, to_, unused);
        (code_.*right)(to_, to_, unused);
        break;
      }
      default: return false;
    }
    return true;
  }

  void bit_select() {
    if (code_.is_wide()) {
      code_.vmovups(to_, operand(0));
      return code_.vpternlogd(to_, held(1), operand(2), 0xCA);  // the truth table of a ? b : c
    }
    code_.vxorps(to_, held(1), operand(2));
    code_.vandps(to_, to_, operand(0));
    code_.vxorps(to_, to_, operand(2));
  }

  // The operand's low five bits, and 32 less those. Both use spare(1).
  Source count(u32 number) {
    if (const auto by = values_.known(op_.operand[number])) return literal(*by & 31);
    code_.vandps(code_.spare(1), held(number), literal(31));
    return code_.spare(1);
  }
  Source rest_of_count(u32 number) {
    if (const auto by = values_.known(op_.operand[number])) return literal(32 - (*by & 31));
    code_.vandnps(code_.spare(1), held(number), literal(31));
    code_.vpaddd(code_.spare(1), code_.spare(1), literal(1));
    return code_.spare(1);
  }

  bool conversions(hw::AluOp op) {
    if (op == IntToFlt) {
      code_.vcvtdq2ps(to_, operand(0));
    } else if (op == FltToInt) {
      const Vector a = held(0);
      code_.vcvttps2dq(to_, a);
      choose(Relation::FloatAtLeast, a, literal(hw::bits_of(0x1p31F)), literal(~hw::kSignBit), to_);
      choose(Relation::Unordered, a, a, literal(0), to_);
    } else if (op == UintToFlt && code_.is_wide()) {
      code_.vcvtudq2ps(to_, operand(0));
    } else if (op == FltToUint && code_.is_wide()) {
      code_.vmaxps(to_, held(0), literal(0));  // which also takes the place of a NaN
      code_.vcvttps2udq(to_, to_);
    } else {
      return false;
    }
    return true;
  }

  void choose(Relation relation, const Source& a, const Source& b, const Source& if_true,
              const Source& if_false) {
    code_.compare(relation, a, b);
    code_.select(to_, if_true, if_false);
  }

  // Only the last operand can come from memory.
  template <class Instruction>
  void binary_of(Instruction instruction) {
    const bool swaps = info(*opcode_of(op_.code)).commutative() && operand(0).vector() == nullptr;
    (code_.*instruction)(to_, held(swaps ? 1 : 0), operand(swaps ? 0 : 1));
  }
  void binary(Binary instruction) { binary_of(instruction); }
  void binary(Loose instruction) { binary_of(instruction); }

  Source operand(u32 number) { return values_.source(op_.operand[number]); }
  Vector held(u32 number) { return code_.in_register(operand(number), code_.vector(number)); }
  Vector spare(const Source& source) { return code_.in_register(source, code_.spare(0)); }
  Source literal(u32 value) { return values_.literal(value); }

  VectorAssembler& code_;
  Values& values_;
  const MicroOp& op_;
  Vector to_;
};

}  // namespace r600cl::sim
