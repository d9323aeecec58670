// Optimistic value numbering for a loop's phi: which of a lane's work-items can share it. All are
// taken to keep the distance that they start with, until a trial of the body shows otherwise.
#pragma once

#include <vector>

#include "compiler/backend/tune/coarsen/joins.h"

namespace r600cl::backend::tune {

class SharedPhi {
 public:
  // `initial` has a value for each work-item. Only an index is shared at a distance other than 0.
  SharedPhi(OperandList initial, bool is_index, const Known& facts, const Values& values,
            IndexAlgebra& indices);

  // Adds phis to the loop, whose body is being built, and gives each work-item's value.
  OperandList open(ir::Function& function, ir::Loop& loop, Values& values);

  // Gives the phis their next values. False if less can be shared than was assumed: the body must
  // then be built again.
  bool close(ir::Loop& loop, const OperandList& next, const Values& values);

 private:
  u32 offset_of(size_t item) const { return indices_.split(initial_[item]).offset; }
  bool refine(const std::vector<Split>& by);

  OperandList initial_;
  Known facts_;
  IndexAlgebra& indices_;
  std::vector<size_t> leaders_;  // for each work-item, the first that shares its phi
  u32 alignment_bits_ = 0;       // of the leaders' values
  size_t first_phi_ = 0;
};

}  // namespace r600cl::backend::tune
