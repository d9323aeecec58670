// Where control flow joins, the work-items of a lane share each result that they can: those whose
// values differ by the same literal on every way.
#pragma once

#include <functional>
#include <vector>

#include "compiler/backend/tune/coarsen/index_algebra.h"

namespace r600cl::backend::tune {

using OperandList = std::vector<ir::Operand>;

class Joins {
 public:
  // Builds a region, and gives the values that leave it.
  using Arm = std::function<OperandList()>;

  Joins(ir::Function& function, Values& values, IndexAlgebra& indices)
      : function_(function), values_(values), indices_(indices) {}

  // Appends an if, unless `truth` is a literal, and gives its results.
  OperandList append_if(ir::Operand truth, const Arm& then_arm, const Arm& else_arm);

  // Appends a loop whose breaks all have `count` values, and gives its results.
  OperandList append_loop(ir::Loop loop, size_t count);

 private:
  struct Shared {
    std::vector<OperandList> columns;  // for each result, its value on each way
    std::vector<ir::Value> results;
    std::vector<Split> outputs;
  };

  Shared share(const std::vector<OperandList>& ways, size_t count);
  OperandList outputs_of(const Shared& shared);

  ir::Function& function_;
  Values& values_;
  IndexAlgebra& indices_;
};

}  // namespace r600cl::backend::tune
