// Writes machine code an instruction at a time.
#pragma once

#include <vector>

#include "hardware/isa/program.h"

namespace r600cl::test {

using Register = hw::AluSource;

constexpr Register x(u32 gpr) { return Register::gpr(gpr, 0); }
constexpr Register y(u32 gpr) { return Register::gpr(gpr, 1); }
constexpr Register z(u32 gpr) { return Register::gpr(gpr, 2); }
constexpr Register w(u32 gpr) { return Register::gpr(gpr, 3); }
constexpr Register relative(Register base) { return {base.sel, base.chan, true}; }
// A dword of constant buffer 0.
constexpr Register constant(u32 dword) { return Register::kcache(0, dword / 4, dword % 4); }

inline constexpr Register kLocalId = x(0);
inline constexpr Register kGroupId = x(1);
inline constexpr Register kPop{hw::sel::kLdsQueueAPop};
inline constexpr Register kPopB{hw::sel::kLdsQueueBPop};

struct Operand {
  Operand(Register from = {}) : source(from) {}
  Operand(u32 bits) : source(Register::literal(0)), literal(bits) {}
  Operand(int value) : Operand(static_cast<u32>(value)) {}
  Operand(float value) : Operand(std::bit_cast<u32>(value)) {}

  hw::AluSource source;
  u32 literal = 0;
};

class Code {
 public:
  explicit Code(const hw::Chip& chip) : chip_(chip), program_{.isa = hw::isa_of(chip)} {}

  // Starts a group, in the open ALU clause if there is one. also() adds to it.
  Code& alu(hw::AluOp op, Register to, Operand a = {}, Operand b = {}, Operand c = {});
  Code& also(hw::AluOp op, Register to, Operand a = {}, Operand b = {}, Operand c = {});
  Code& move(Register to, Operand from) { return alu(hw::AluOp::Mov, to, from); }
  Code& lds(hw::LdsOp op, Operand address, Operand b = {}, Operand c = {});
  Code& barrier();
  Code& end_clause();

  // `test` is a PRED_SET.
  Code& when(hw::AluOp test, Operand a, Operand b);
  Code& otherwise();
  Code& end();
  Code& loop();
  Code& leave(hw::CfOp break_or_continue);
  Code& break_when(hw::AluOp test, Operand a, Operand b);
  Code& break_unless(hw::AluOp test, Operand a, Operand b);  // with ALU_BREAK
  Code& end_loop();

  // Into the open fetch clause, if there is one.
  Code& fetch(u32 gpr, u8 resource, Register address, hw::FetchFormat format = {});
  Code& fetch(const hw::Fetch& instruction);
  // On the cacheless path; the index is in channel x.
  Code& store(u32 index_gpr, u32 data_gpr, u8 mask = 1);
  // On the complete path.
  Code& rat(hw::RatOp op, u32 index_gpr, u32 data_gpr);
  Code& acknowledged();
  Code& wait_ack() { return add(hw::Control{.op = hw::CfOp::WaitAck}); }
  Code& add(hw::CfInstruction instruction);

  // A dword's index, which differs for each work-item of groups of this size.
  Code& global_id(Register to, u32 group_size);
  // Leaves in channel y the return slot of the lane, and in z its address.
  Code& return_slot(u32 gpr);

  // What was added last, for tests that change it.
  hw::AluInstruction& instruction() { return *group().slots[slot_]; }
  hw::AluGroup& group() { return last<hw::AluClause>().groups.back(); }
  template <class Instruction>
  Instruction& last() {
    return std::get<Instruction>(program_.cf.back());
  }

  u32 next_address() const { return program_.cf.size(); }

  // With its end. Groups get bank swizzles, unless a test has set one.
  std::vector<u32> words() const;

 private:
  hw::Control& control_at(u32 address) { return std::get<hw::Control>(program_.cf[address]); }

  const hw::Chip& chip_;
  hw::Program program_;
  bool clause_is_open_ = false;
  u32 slot_ = 0;
  std::vector<u32> branches_;            // the JUMP or ELSE of each open if
  std::vector<std::vector<u32>> loops_;  // for each that is open, its start and its exits
};

}  // namespace r600cl::test
