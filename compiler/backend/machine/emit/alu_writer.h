// Writes ALU groups into the last clause of a program, or into a new one where the code says so.
#pragma once

#include <optional>

#include "compiler/backend/machine/code/alu_encoding.h"
#include "compiler/backend/machine/line_table.h"
#include "hardware/isa/program.h"

namespace r600cl::backend::machine {

class AluWriter {
 public:
  // `lines` may be null.
  AluWriter(const Code& code, hw::Program& program, EmittedLines* lines)
      : code_(code), program_(program), lines_(lines) {}

  // Returns the position after the ALU group that starts there.
  u32 alu_group(u32 position);
  void indexed_access(u32 position);
  // An ALU group of one instruction, which has no operands.
  void lone(hw::AluOp op, Starts starts, ir::Origin origin = {});

 private:
  hw::AluClause& clause() { return std::get<hw::AluClause>(program_.cf.back()); }
  void continue_or_start_clause(Starts starts);
  hw::AluGroup& start_alu_group();
  void note_line(u32 slot, ir::Origin origin);

  Translated translate(const Instruction& instruction, Sources& sources) const;
  bool try_to_add(const Translated& alu, u32 slot, const Sources& sources, ir::Origin origin);
  bool try_relative_move(const Instruction& access);

  const Code& code_;
  hw::Program& program_;
  EmittedLines* lines_;
  KcacheLocks kcache_;                       // of the last clause
  std::optional<Operand> address_register_;  // what that clause has put in AR
  Sources indexed_sources_;                  // of the last ALU group, if indexed accesses fill it
};

}  // namespace r600cl::backend::machine
