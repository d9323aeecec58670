// The values and instructions of a lane's work-items. Control flow is for coarsen.cpp.
#pragma once

#include <vector>

#include "compiler/backend/analysis/addresses.h"
#include "compiler/backend/tune/coarsen/index_values.h"
#include "compiler/backend/tune/coarsen/joins.h"
#include "compiler/backend/tune/coarsen/lane.h"

namespace r600cl::backend::tune {

// A work-item that runs, or under predication may run.
struct Member {
  u32 item;
  ir::Operand is_active = ir::kTrue;
};
using Members = std::vector<Member>;

bool is_predicated(const Members& members);

class WorkItems {
 public:
  // The kernel's values are those below `value_count`. Gives each work-item its own private arrays.
  WorkItems(ir::Function& function, size_t value_count, Lane lane, const IndexValues& index_values,
            const Values& values, IndexAlgebra& indices);

  Members all() const;
  ir::Operand any_active(const Members& members);

  // Such lists have the first operand's copy for each member, then the second's, and so on.
  OperandList resolve(const OperandList& operands, const Members& members);
  void define(const OperandList& results, const Members& members, const OperandList& copies);
  OperandList truths_of(const ir::Condition& test, const Members& members);

  // Appends the kernel's instruction for each member. Throws Unsupported as coarsen does.
  void run(const ir::Instruction& old, const Members& members);

 private:
  ir::Operand& copy_of(ir::Value value, u32 item);
  ir::Operand resolve(ir::Operand operand, u32 item);
  ir::Instruction instance_for(ir::Instruction instruction, u32 item);
  void make_harmless(ir::Instruction& instruction, const Members& members);
  OperandList emit(ir::Instruction instruction);

  ir::Function& function_;
  const size_t value_count_;  // of the kernel
  const size_t array_count_;
  const Lane lane_;
  const IndexValues& index_values_;
  const Values& values_;
  IndexAlgebra& indices_;
  Addresses addresses_;
  OperandList copies_;  // by work-item and value
  size_t work_ = 0;
};

}  // namespace r600cl::backend::tune
