#include "hardware/isa/approximation.h"

namespace r600cl::hw {
namespace {

template <AluOp Op>
u32 approximate_if_so(u32 a, float position) {
  if constexpr (info(Op).approximate()) return approximate<Op>(a, position);
  return evaluate(Op, a);
}

}  // namespace

u32 approximate(AluOp op, u32 a, float position) {
  switch (op) {
#define R600CL_ALU_OP(name, ...) \
  case AluOp::name: return approximate_if_so<AluOp::name>(a, position);
#include "hardware/isa/alu_ops.def"
  }
}

}  // namespace r600cl::hw
