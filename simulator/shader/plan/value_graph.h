// One ALU clause in SSA form, from which its micro-ops are emitted.
//
// Naming values makes the order within an ALU group, PV, PS and most moves cost nothing at run
// time. Only a register's last value in the clause is written to it; the others live in
// temporaries.
#pragma once

#include <initializer_list>
#include <map>
#include <optional>
#include <vector>

#include "simulator/shader/plan/layout.h"
#include "simulator/shader/plan/micro_op.h"

namespace r600cl::sim {

using Value = u32;

class ValueGraph {
 public:
  explicit ValueGraph(Layout& layout) : layout_(layout) {}

  void start_alu_group(u32 alu_group);

  // What a place holds. A row must not be overwritten while its value is still needed, which
  // commit() ensures for the rows that it writes.
  Value stored(Place place);
  bool is_row(Value value) const;

  // A function of its operands alone. An ALU group's repeated slots get one value.
  Value compute(MicroOpcode code, std::initializer_list<Value> operands, u8 detail = 0);
  // Something that depends on when it runs. It is dropped if its value is not used.
  Value observe(MicroOpcode code, std::initializer_list<Value> operands, u8 detail = 0);
  // Something that runs in any case.
  Value perform(MicroOpcode code, std::initializer_list<Value> operands, u8 detail = 0);

  // Copies the value to a row, now.
  void copy_to(Place row, Value value);
  // Leaves the value in a row by the end of the clause, if possible by computing it there. No
  // copy_to() or Special::WriteRelative may write that row.
  void commit(Place row, Value value) { commits_.emplace_back(row, value); }

  std::vector<MicroOp> emit();

 private:
  struct Node {
    std::optional<MicroOpcode> code{};  // none for what is stored
    u8 detail = 0;
    u8 alu_group = 0;
    std::vector<Value> operands{};
    std::optional<Place> place{};
    bool needed = false;
    Value last_reader = 0;
  };

  Value add(Node node);
  void find_needed();
  void place_commits();

  Layout& layout_;
  std::vector<Node> nodes_;
  std::map<Place, Value> stored_;
  std::vector<std::pair<Place, Value>> commits_;
  u8 alu_group_ = 0;
  Value first_of_alu_group_ = 0;
};

}  // namespace r600cl::sim
