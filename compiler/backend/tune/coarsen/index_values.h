// Which values are indices: the integers that addresses, divisors and control flow come from.
#pragma once

#include <set>
#include <vector>

#include "compiler/backend/ir/function.h"
#include "support/types.h"

namespace r600cl::backend::tune {

class IndexValues {
 public:
  explicit IndexValues(const ir::Function& function);

  bool contains(ir::Value value) const { return is_index_[value.id]; }
  // The dwords of constant buffer 0 that are indices.
  const std::set<u32>& dwords() const { return dwords_; }

  // Whether it follows from ids and arguments by integer arithmetic, as a bounds check does.
  bool follows_from_ids(const ir::Condition& condition) const;

 private:
  void note(const ir::Node& node, std::vector<ir::Operand>& roots);
  void note(const ir::Instruction& instruction, std::vector<ir::Operand>& roots);
  template <typename Visit>
  void trace(std::vector<ir::Operand> roots, const Visit& visit) const;

  std::vector<std::vector<ir::Operand>> sources_;  // by value
  std::vector<bool> is_opaque_;                    // it comes from memory, or from floats
  std::vector<bool> is_index_;
  std::set<u32> dwords_;
};

}  // namespace r600cl::backend::tune
