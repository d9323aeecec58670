#include "tests/simulator/shader/code.h"

#include <algorithm>

#include "hardware/isa/ports.h"
#include "hardware/isa/stack.h"

namespace r600cl::test {

using namespace hw;

Code& Code::add(CfInstruction instruction) {
  program_.cf.push_back(std::move(instruction));
  return end_clause();
}

Code& Code::end_clause() {
  clause_is_open_ = false;
  return *this;
}

Code& Code::alu(AluOp op, Register to, Operand a, Operand b, Operand c) {
  if (!clause_is_open_ || !std::holds_alternative<AluClause>(program_.cf.back())) {
    add(AluClause{.kcache = {{{.lines = 2}}}});
  }
  clause_is_open_ = true;
  last<AluClause>().groups.emplace_back();
  return also(op, to, a, b, c);
}

Code& Code::also(AluOp op, Register to, Operand a, Operand b, Operand c) {
  AluInstruction added{.op = op,
                       .dst = {static_cast<u8>(to.sel), to.chan, to.rel},
                       .write = info(op).form == AluForm::Op2};
  auto& literals = group().literals;
  for (u32 i = 0; const Operand& operand : {a, b, c}) {
    AluSource& source = added.src[i++] = operand.source;
    if (source.sel != sel::kLiteral) continue;
    if (const auto shorter = AluSource::inline_constant(operand.literal)) {
      source = *shorter;
      continue;
    }
    while (literals.at(source.chan) != 0 && literals[source.chan] != operand.literal) ++source.chan;
    literals[source.chan] = operand.literal;
  }

  const SlotClass slots = info(op).slots(program_.isa);
  if ((slots == SlotClass::Three || slots == SlotClass::Four) && !info(op).across_slots()) {
    for (u8 slot = 0; slot < kChannels; ++slot) {
      AluInstruction& copy = group().slots[slot].emplace(added);
      copy.dst.chan = slot;
      copy.write = slot == to.chan;
    }
    slot_ = to.chan;
  } else {
    slot_ = slots == SlotClass::Trans || group().slots[to.chan] ? kTransSlot : to.chan;
    group().slots[slot_] = added;
  }
  return *this;
}

Code& Code::lds(LdsOp op, Operand address, Operand b, Operand c) {
  alu(AluOp::LdsIdxOp, x(0), address, b, c).instruction().lds_op = op;
  return *this;
}

Code& Code::barrier() {
  alu(AluOp::GroupBarrier, x(0)).instruction().write = false;
  return end_clause();
}

Code& Code::when(AluOp test, Operand a, Operand b) {
  AluInstruction& set = alu(test, x(0), a, b).instruction();
  set.write = false;
  set.update_exec_mask = true;
  const Nesting nesting{static_cast<u32>(loops_.size()), static_cast<u32>(branches_.size() + 1)};
  if (push_before_is_safe(chip_, nesting)) {
    last<AluClause>().op = CfAluOp::PushBefore;
  } else {
    program_.cf.insert(program_.cf.end() - 1, Control{.op = CfOp::Push, .address = next_address()});
  }
  branches_.push_back(next_address());
  return add(Control{.op = CfOp::Jump});
}

Code& Code::otherwise() {
  control_at(branches_.back()).address = next_address();
  branches_.back() = next_address();
  return add(Control{.op = CfOp::Else});
}

Code& Code::end() {
  if (clause_is_open_ && std::holds_alternative<AluClause>(program_.cf.back())) {
    last<AluClause>().op = CfAluOp::PopAfter;
  } else {
    add(Control{.op = CfOp::Pop, .address = next_address() + 1, .pop_count = 1});
  }
  Control& branch = control_at(branches_.back());
  branch.address = next_address();
  branch.pop_count = 1;
  branches_.pop_back();
  return end_clause();
}

Code& Code::loop() {
  loops_.push_back({next_address()});
  return add(Control{.op = CfOp::LoopStartDx10});
}

Code& Code::leave(CfOp break_or_continue) {
  loops_.back().push_back(next_address());
  return add(Control{.op = break_or_continue});
}

Code& Code::break_when(AluOp test, Operand a, Operand b) {
  return when(test, a, b).leave(CfOp::LoopBreak).end();
}

Code& Code::break_unless(AluOp test, Operand a, Operand b) {
  alu(test, x(0), a, b);
  instruction().write = false;
  instruction().update_exec_mask = true;
  last<AluClause>().op = CfAluOp::Break;
  return end_clause();
}

Code& Code::end_loop() {
  const u32 start = loops_.back().front();
  for (const u32 exit : loops_.back()) control_at(exit).address = next_address();
  loops_.pop_back();
  add(Control{.op = CfOp::LoopEnd, .address = start + 1});
  control_at(start).address = next_address();
  return *this;
}

Code& Code::fetch(u32 gpr, u8 resource, Register address, FetchFormat format) {
  VertexFetch instruction{.resource = resource,
                          .src = {static_cast<u8>(address.sel)},
                          .src_chan = address.chan,
                          .dst = {static_cast<u8>(gpr)},
                          .format = format,
                          .mega_fetch = !chip_.is_cayman()};
  std::fill(instruction.dst.select.begin() + info(format.data).components,
            instruction.dst.select.end(), Select::Masked);
  return fetch(instruction);
}

Code& Code::fetch(const Fetch& instruction) {
  if (!clause_is_open_ || !std::holds_alternative<FetchClause>(program_.cf.back())) {
    add(FetchClause{});
  }
  clause_is_open_ = true;
  last<FetchClause>().fetches.push_back(instruction);
  return *this;
}

Code& Code::store(u32 index_gpr, u32 data_gpr, u8 mask) {
  rat(chip_.is_cayman() ? RatOp::StoreDword : RatOp::StoreRaw, index_gpr, data_gpr);
  last<RatWrite>().path = CfOp::MemRatCacheless;
  last<RatWrite>().access.mask = mask;
  return *this;
}

Code& Code::rat(RatOp op, u32 index_gpr, u32 data_gpr) {
  return add(RatWrite{.op = op,
                      .access = {.data_gpr = static_cast<u8>(data_gpr),
                                 .index_gpr = static_cast<u8>(index_gpr),
                                 .mask = 0xF}});
}

Code& Code::acknowledged() {
  MemoryAccess& access = last<RatWrite>().access;
  access.acknowledge = access.mark = true;
  return *this;
}

Code& Code::global_id(Register to, u32 group_size) {
  return alu(AluOp::MulAddUint24, to, kGroupId, group_size, kLocalId);
}

Code& Code::return_slot(u32 gpr) {
  return alu(AluOp::Mbcnt32loAccumPrevInt, x(gpr), -1)
      .also(AluOp::Mbcnt32hiInt, y(gpr), -1)
      .also(AluOp::MulAddUint24, z(gpr), Register{sel::kSeId}, 256, Register{sel::kHwWaveId})
      .alu(AluOp::MulAddUint24, y(gpr), z(gpr), 64, x(gpr))
      .alu(AluOp::LshlInt, z(gpr), y(gpr), 2);
}

std::vector<u32> Code::words() const {
  Program program = program_;
  program.cf.emplace_back(chip_.is_cayman() ? Control{.op = CfOp::End}
                                            : Control{.end_of_program = true});
  for (CfInstruction& each : program.cf) {
    auto* clause = std::get_if<AluClause>(&each);
    if (clause == nullptr) continue;
    for (AluGroup& group : clause->groups) {
      const auto is_set = [](const auto& slot) { return slot && slot->bank_swizzle != 0; };
      if (std::ranges::none_of(group.slots, is_set)) assign_bank_swizzles(group);
    }
  }
  lay_out(program);
  return encode(program);
}

}  // namespace r600cl::test
