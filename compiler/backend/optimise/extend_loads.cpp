// Folds sign extensions into loads.
//
//   a = load.8 p            =>   a = load.8 p signed
//   b = sign_extend(a, 8)        b = sign_extend(a, 8)
//
// This is done only if all the load's users are such extensions. They read the element's own bits,
// which do not change, and simplify then removes them.
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {

void extend_loads(ir::Function& function) {
  const Values values(function);
  std::vector<ir::Load*> loads(function.value_count);
  std::vector<u32> extensions(function.value_count);
  ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
    if (instruction.results.size() != 1) return;
    loads[instruction.results[0].id] = instruction.as<ir::Load>();
    const Expression e = expression_of(instruction);
    if (e.op != hw::AluOp::BfeInt || !e.a.is_value() || e.b != ir::kFalse) return;
    ir::Load* load = loads[e.a.bits];
    if (load == nullptr || e.c != ir::literal(8 * load->access.element_bytes)) return;
    if (++extensions[e.a.bits] == values.uses(e.a)) load->sign_extend = true;
  });
}

}  // namespace r600cl::backend
