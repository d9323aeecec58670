// Operand legalisation: leaves only instructions that the hardware can run as they stand, each in
// an empty ALU group.
//
//   x = fetch c[24]   =>   t = MOV c[24]; x = fetch t
//
// An operand that an instruction cannot read goes through a MOV, which copies bits exactly. An
// atomic with a result becomes the sequence that fetches the old value from the return buffer.
#include <map>

#include "compiler/abi/abi.h"
#include "compiler/backend/machine/code/alu_encoding.h"
#include "compiler/backend/machine/passes.h"
#include "hardware/isa/atomics.h"
#include "hardware/pm4/descriptors.h"

namespace r600cl::backend::machine {
namespace {

using hw::AluOp;

constexpr size_t kSlotOperand = 1 + hw::kReturnSlotChannel;  // the data follows the index

class Legaliser {
 public:
  explicit Legaliser(Code& code) : code_(code), old_(std::exchange(code.instructions, {})) {}

  void run() {
    code_.instructions.reserve(old_.size());
    for (Instruction& instruction : old_) {
      if (instruction.is_control()) {
        moved_.clear();
        slot_.reset();
      }
      if (instruction.in_alu_clause()) limit_operands(instruction.operands);
      for (Operand& operand : instruction.operands) {
        if (instruction.kind == Kind::Indexed && operand.is_constant()) move_to_register(operand);
      }
      if (std::holds_alternative<ir::Fetch>(instruction.operation) &&
          !instruction.operands[0].is_value()) {
        move_to_register(instruction.operands[0]);
      }
      if (instruction.kind == Kind::Store && !instruction.results.empty()) {
        returning_atomic(instruction);
      } else {
        code_.instructions.push_back(instruction);
      }
    }
  }

 private:
  Value add(AluOp op, const Operands& operands) {
    code_.instructions.push_back(alu(op, code_.new_value(), operands));
    return code_.instructions.back().results[0];
  }

  void move_to_register(Operand& operand) {
    Operand source = operand.is_undefined() ? ir::literal(0) : operand;
    source.abs = source.neg = false;
    if (!moved_.contains(source)) moved_[source] = add(AluOp::Mov, {source});
    operand.read(moved_[source]);
  }

  // An ALU group reads two pairs of constants and four literals at most.
  void limit_operands(Operands& operands) {
    ir::ShortList<u32, 2> pairs;
    ir::ShortList<u32, hw::kMaxLiterals> literals;
    for (Operand& operand : operands) {
      if (operand.is_undefined()) operand = ir::literal(0);
      const bool is_literal = operand.is_literal() && !hw::AluSource::inline_constant(operand.bits);
      if ((operand.is_constant() && !find_or_add(pairs, operand.bits / 2)) ||
          (is_literal && !find_or_add(literals, operand.bits))) {
        move_to_register(operand);
      }
    }
  }

  Value return_slot() {
    if (slot_) return *slot_;
    // Its other half, MBCNT_32HI_INT in y, is implied.
    const Value lane = add(AluOp::Mbcnt32loAccumPrevInt, {ir::kTrue});
    code_.location(lane).channel = 0;
    const Value wavefront =
        add(AluOp::MulAddUint24, {Operand(hw::AluSource{hw::sel::kSeId}),
                                  ir::literal(hw::pm4::kReturnWavefrontsPerEngine),
                                  Operand(hw::AluSource{hw::sel::kHwWaveId})});
    slot_ =
        add(AluOp::MulAddUint24, {wavefront, ir::literal(hw::pm4::kReturnSlotsPerWavefront), lane});
    return *slot_;
  }

  void returning_atomic(Instruction atomic) {
    const Value slot = return_slot();
    const ir::Results results = std::exchange(atomic.results, {});
    std::get<ir::Rat>(atomic.operation).acknowledged = true;
    while (atomic.operands.size() <= kSlotOperand) atomic.operands.push_back({});
    atomic.operands[kSlotOperand] = slot;
    code_.instructions.push_back(atomic);
    code_.instructions.push_back({.kind = Kind::WaitAck, .operation = ir::WaitAck{}});
    code_.instructions.push_back(
        {Kind::Fetch, ir::Fetch{.resource = compiler::kReturnResource}, {slot}, results});
    code_.instructions.back().origin = atomic.origin;
  }

  Code& code_;
  std::vector<Instruction> old_;
  std::map<Operand, Value> moved_;  // in this block
  std::optional<Value> slot_;       // likewise
};

}  // namespace

void legalise(Code& code) { Legaliser(code).run(); }

}  // namespace r600cl::backend::machine
