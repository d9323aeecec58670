#include "compiler/backend/machine/emit/alu_writer.h"

#include <algorithm>
#include <bit>

#include "compiler/backend/error.h"
#include "hardware/isa/ports.h"

namespace r600cl::backend::machine {
namespace {

// One that has no result.
Instruction unary(hw::AluOp op, Operand operand) {
  return {.operation = ir::Alu{op}, .operands = {operand}};
}

std::optional<hw::AluDestination> destination(Location location) {
  if (location.reg == kNone) return std::nullopt;
  return hw::AluDestination{static_cast<u8>(location.reg), location.channel};
}

}  // namespace

void AluWriter::continue_or_start_clause(Starts starts) {
  if (starts != Starts::Clause) return;
  program_.cf.emplace_back(hw::AluClause{});
  kcache_ = {};
  address_register_.reset();
}

hw::AluGroup& AluWriter::start_alu_group() {
  if (lines_ != nullptr) lines_->alu_groups.emplace_back();
  indexed_sources_ = {};
  return clause().groups.emplace_back();
}

void AluWriter::note_line(u32 slot, ir::Origin origin) {
  if (lines_ != nullptr) lines_->alu_groups.back()[slot] = origin.line;
}

// For an ALU group that has `sources` so far.
Translated AluWriter::translate(const Instruction& instruction, Sources& sources) const {
  const auto locate = [&](Value value) { return code_.location(value); };
  std::optional<Translated> alu =
      sources.translate(instruction, locations_of(instruction.operands, locate));
  if (!alu) throw InternalError("emit: an ALU group has too many constants");
  for (size_t i = 0; i < instruction.results.size(); ++i) {
    alu->destinations.at(i) = destination(locate(instruction.results[i]));
  }
  return *alu;
}

void AluWriter::lone(hw::AluOp op, Starts starts, ir::Origin origin) {
  continue_or_start_clause(starts);
  start_alu_group().slots[0] = hw::AluInstruction{.op = op};
  note_line(0, origin);
}

u32 AluWriter::alu_group(u32 position) {
  continue_or_start_clause(code_[position].starts);
  hw::AluGroup& group = start_alu_group();
  Sources sources{kcache_};
  do {
    const Instruction& instruction = code_[position++];
    place(group, translate(instruction, sources), program_.isa, instruction.slot);
    note_line(std::countr_zero(slots_filled(instruction.op(), program_.isa, instruction.slot)),
              instruction.origin);
  } while (position < code_.size() && code_[position].in_alu_group() &&
           code_[position].starts == Starts::Nothing);
  std::ranges::copy(sources.literals, group.literals.begin());
  kcache_ = sources.kcache;
  clause().kcache = kcache_.sets();
  if (!hw::assign_bank_swizzles(group)) throw InternalError("emit: an ALU group lacks read ports");
  return position;
}

// Adds it to the last ALU group, if that has a read port for it. An empty one has.
bool AluWriter::try_to_add(const Translated& alu, u32 slot, const Sources& sources,
                           ir::Origin origin) {
  hw::AluGroup group = clause().groups.back();
  place(group, alu, program_.isa, slot);
  std::ranges::copy(sources.literals, group.literals.begin());
  if (!hw::assign_bank_swizzles(group)) return false;
  clause().groups.back() = group;
  indexed_sources_ = sources;
  note_line(slot, origin);
  return true;
}

bool AluWriter::try_relative_move(const Instruction& access) {
  const auto& indexed = std::get<ir::Indexed>(access.operation);
  const auto base = static_cast<u8>(kInputRegisters + indexed.first);
  const bool writes = access.results.empty();
  const u8 slot = writes ? indexed.channel : code_.location(access.results[0]).channel;
  if (clause().groups.back().slots[slot]) return false;
  Sources sources = indexed_sources_;
  Translated move{{.op = hw::AluOp::Mov}};
  if (writes) {
    move = translate(unary(hw::AluOp::Mov, access.operands[1]), sources);
    move.destinations[0] = {.gpr = base, .chan = slot, .rel = true};
  } else {
    move.sources[0] = {.sel = base, .chan = indexed.channel, .rel = true};
    move.destinations[0] = destination(code_.location(access.results[0]));
  }
  return try_to_add(move, slot, sources, access.origin);
}

// Even a literal index goes through AR: the chip does not forward a result between a relative and a
// direct access (Evergreen ISA, 4.11). Reads that follow one another may share an ALU group, as
// none writes what another reads, and so may writes.
void AluWriter::indexed_access(u32 position) {
  const Instruction& access = code_[position];
  const Instruction& previous = code_[position - 1];
  continue_or_start_clause(access.starts);
  if (address_register_ != access.operands[0]) {
    address_register_ = access.operands[0];
    start_alu_group();
    Sources sources;
    const Translated load = translate(unary(hw::AluOp::MovaInt, access.operands[0]), sources);
    try_to_add(load, 0, sources, access.origin);
  } else if (previous.kind == Kind::Indexed && previous.results.size() == access.results.size() &&
             try_relative_move(access)) {
    return;
  }
  start_alu_group();
  try_relative_move(access);
}

}  // namespace r600cl::backend::machine
