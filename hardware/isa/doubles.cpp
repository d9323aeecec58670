#include "hardware/isa/doubles.h"

#include <stdexcept>

namespace r600cl::hw {
namespace {

template <AluOp Op>
DoubleResults evaluate_if_double(const DoubleOperands& in, DoubleDenormals denormals) {
  if constexpr (info(Op).is_double()) return evaluate_double<Op>(in, denormals);
  throw std::invalid_argument("the opcode is not for doubles");
}

}  // namespace

DoubleResults evaluate_double(AluOp op, const DoubleOperands& in, DoubleDenormals denormals) {
  switch (op) {
#define R600CL_ALU_OP(name, ...) \
  case AluOp::name: return evaluate_if_double<AluOp::name>(in, denormals);
#include "hardware/isa/alu_ops.def"
  }
}

DoubleResults evaluate_wide(AluOp op, const DoubleOperands& in) {
  if (op == AluOp::FltToUint4) return {pack_bytes({in[0], in[1], in[2], in[3]})};
  return evaluate_double(op, in);
}

}  // namespace r600cl::hw
