// Constant offset extraction: moves the literal terms of each address into its access's offset, so
// that neighbouring accesses share one base. Later passes can then tell them apart and merge them.
//
//   load p + 4 * i         =>   load p + 4 * i
//   load p + 4 * (i + 1)        load p + 4 * i, offset=4
//
// Sums, differences and products by literals distribute modulo 2^32. Each value that has a literal
// term gets a twin without it; the twins that no access uses are dead.
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

constexpr u32 kMaxAlignmentBits = 4;

class Folder {
 public:
  explicit Folder(const ir::Function& function)
      : values_(function), splits_(function.value_count) {}

  void visit(const ir::Builder& b, ir::Instruction& instruction) {
    if (instruction.is<ir::Alu>()) {
      splits_[instruction.results[0].id] = split(b, expression_of(instruction));
      return;
    }
    ir::Access* access = ir::access_of(instruction);
    if (access == nullptr) return;
    const Split address = split_of(instruction.operands[0]);
    instruction.operands[0] = address.base;
    access->offset += address.offset;
    const u32 zeros = std::min<u32>(values_.known(address.base).trailing_zeros(),
                                    std::countr_zero(access->offset));
    access->alignment = std::max<u32>(access->alignment, 1U << std::min(zeros, kMaxAlignmentBits));
  }

 private:
  Split split_of(Operand operand) const {
    if (operand.is_literal()) return {ir::kFalse, operand.bits};
    return operand.is_value() ? splits_[operand.bits].value_or(Split{operand}) : Split{operand};
  }

  std::optional<Split> split(const ir::Builder& b, const Expression& e) {
    const bool scales = e.by_literal(LshlInt) || e.by_literal(MulLoInt);
    if (!scales && e.op != AddInt && e.op != SubInt) return std::nullopt;
    const Split x = split_of(e.a);
    const Split y = scales ? Split{e.b, e.b.bits} : split_of(e.b);
    if (x.base == e.a && y.base == e.b) return std::nullopt;
    const u32 made = b.function().value_count;
    const Operand base = b.alu(e.op, x.base, y.base);
    if (base.is_value() && base.bits >= made) {
      values_.note(instruction_for({e.op, x.base, y.base}, base.value()));
    }
    return Split{base, ir::fold(e.op, ir::literal(x.offset), ir::literal(y.offset), {}).bits};
  }

  Values values_;
  std::vector<std::optional<Split>> splits_;
};

}  // namespace

void fold_offsets(ir::Function& function) {
  Folder folder(function);
  ir::rewrite(function, [&](const ir::Builder& b, ir::Instruction& instruction) {
    folder.visit(b, instruction);
    return false;
  });
}

}  // namespace r600cl::backend
