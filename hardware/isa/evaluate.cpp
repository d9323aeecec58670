#include "hardware/isa/evaluate.h"

#include <stdexcept>

namespace r600cl::hw {
namespace {

using Evaluator = u32 (*)(u32, u32, u32);

template <AluOp Op>
constexpr Evaluator evaluator() {
  if constexpr (info(Op).special()) {
    return nullptr;
  } else {
    return [](u32 a, u32 b, u32 c) { return evaluate<Op>(a, b, c); };
  }
}

constexpr std::array kEvaluators{
#define R600CL_ALU_OP(op, ...) evaluator<AluOp::op>(),
#include "hardware/isa/alu_ops.def"
};

}  // namespace

u32 evaluate(AluOp op, u32 a, u32 b, u32 c) {
  const Evaluator function = kEvaluators[static_cast<size_t>(op)];
  if (function == nullptr) throw std::invalid_argument("the opcode is no function of its operands");
  return function(a, b, c);
}

u32 pack_bytes(const std::array<u32, kChannels>& floats) {
  u32 packed = 0;
  for (unsigned byte = 0; byte < kChannels; ++byte) {
    packed |= (evaluate(AluOp::FltToUint, floats[byte]) & 0xFF) << 8 * byte;
  }
  return packed;
}

u32 reduce(AluOp op, const std::array<u32, 2 * kChannels>& operands) {
  if (op == AluOp::FltToUint4)
    return pack_bytes({operands[0], operands[2], operands[4], operands[6]});
  const auto term = [&](size_t slot) {
    return evaluate(op == AluOp::Dot4 ? AluOp::Mul : AluOp::MulIeee, operands[2 * slot],
                    operands[2 * slot + 1]);
  };
  const auto add = [](u32 a, u32 b) { return evaluate(AluOp::Add, a, b); };
  return add(add(term(0), term(1)), add(term(2), term(3)));
}

}  // namespace r600cl::hw
