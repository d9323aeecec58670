#include "hardware/isa/disassemble.h"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "hardware/isa/floats.h"
#include "hardware/isa/stack.h"

namespace r600cl::hw {
namespace {

constexpr std::string_view kSelectNames = "xyzw01?_";
constexpr unsigned kDeepestIndent = 24;

// Appends a word to a line if a flag is set.
void note(std::string& line, bool set, std::string_view word) {
  if (set) line += fmt::format(" {}", word);
}

void note(std::string& line, std::string_view field, int value, int usual = 0) {
  if (value != usual) line += fmt::format(" {}={}", field, value);
}

std::string gpr_text(unsigned gpr, bool rel) {
  if (rel) return fmt::format("R[{}+AR]", gpr);
  if (gpr >= kFirstClauseTemporary) return fmt::format("T{}", kGprs - 1 - gpr);
  return fmt::format("R{}", gpr);
}

std::string constant_text(u32 bits, bool is_float) {
  const float value = as_float(bits);
  if (is_float && (std::isnormal(value) || value == 0)) return fmt::format("{:#}f", value);
  const auto integer = static_cast<i32>(bits);
  return integer > -4096 && integer <= 4096 ? fmt::to_string(integer) : fmt::format("{:#x}", bits);
}

std::string plain_source_text(const AluSource& source, const AluGroup& group, bool is_float) {
  const char chan = kSlotNames[source.chan % kChannels];
  switch (source.kind()) {
    case SourceKind::Gpr: return fmt::format("{}.{}", gpr_text(source.sel, source.rel), chan);
    case SourceKind::Kcache:
      return fmt::format("KC{}[{}].{}", source.kcache_set(), source.kcache_index(), chan);
    case SourceKind::Inline: return constant_text(source.inline_value(), is_float);
    case SourceKind::Literal:
      return constant_text(group.literals[source.chan % kMaxLiterals], is_float);
    case SourceKind::PreviousVector: return fmt::format("PV.{}", chan);
    case SourceKind::PreviousScalar: return "PS";
    case SourceKind::LdsQueue:
      return std::array{"QUEUE_A", "QUEUE_B", "POP_A", "POP_B"}[source.sel - sel::kLdsQueueA];
    case SourceKind::Time: return source.sel == sel::kTimeHi ? "TIME_HI" : "TIME_LO";
    case SourceKind::HardwareId:
      return std::array{"HW_WAVE_ID", "SIMD_ID", "SE_ID"}[source.sel - sel::kHwWaveId];
    default: return fmt::format("SEL{}", source.sel);
  }
}

std::string alu_text(const AluInstruction& alu, const AluGroup& group, unsigned slot) {
  const AluOpInfo& op = info(alu.op);
  std::string operands;
  if (alu.writes()) {
    operands = fmt::format("{}.{}", gpr_text(alu.dst.gpr, alu.dst.rel),
                           kSlotNames[alu.dst.chan % kChannels]);
  } else if (!alu.is_lds() && op.operands > 0) {
    operands = "_";
  }
  for (const AluSource& source : alu.sources()) {
    const std::string_view bar = source.abs ? "|" : "";
    operands += fmt::format("{}{}{}{}{}", operands.empty() ? "" : ", ", source.neg ? "-" : "", bar,
                            plain_source_text(source, group, op.source == AluType::Float), bar);
  }

  const std::string title =
      alu.is_lds() ? fmt::format("LDS_{}", name(alu.lds_op)) : std::string(op.name);
  std::string line = operands.empty() ? title : fmt::format("{:<15} {}", title, operands);
  note(line, alu.omod != OutputModifier::None,
       std::array{"", "*2", "*4", "/2"}[static_cast<size_t>(alu.omod)]);
  note(line, alu.clamp, "clamp");
  note(line, alu.update_exec_mask, "update_mask");
  note(line, alu.update_pred, "update_pred");
  note(line, alu.pred_sel == PredicateSelect::WhereOne, "if_pred");
  note(line, alu.pred_sel == PredicateSelect::WhereZero, "unless_pred");
  note(line, "offset", alu.lds_offset);
  note(line, "bank_swizzle", alu.bank_swizzle);
  return fmt::format("{}: {}", kSlotNames[slot], line);
}

std::string swizzled(unsigned gpr, const Swizzle& select) {
  std::string text = gpr_text(gpr, false) + ".";
  for (const Select channel : select) text += kSelectNames[static_cast<size_t>(channel) % 8];
  return text;
}

std::string format_text(const FetchFormat& format) {
  std::string text(info(format.data).name);
  if (text.empty()) text = fmt::format("format={:#x}", static_cast<unsigned>(format.data));
  note(text, format.is_signed, "signed");
  note(text, format.number == NumberFormat::Normalized, "normalized");
  note(text, format.number == NumberFormat::Scaled, "scaled");
  return text;
}

std::string text_of(const VertexFetch& fetch) {
  return fmt::format("{} {}, resource {}[{}.{}{}] {}", name(fetch.op),
                     swizzled(fetch.dst.gpr, fetch.dst.select), fetch.resource,
                     gpr_text(fetch.src.gpr, false), kSlotNames[fetch.src_chan % kChannels],
                     fetch.offset != 0 ? fmt::format(" + {}", fetch.offset) : "",
                     fetch.use_const_fields ? "resource_format" : format_text(fetch.format));
}

std::string text_of(const TextureFetch& fetch) {
  std::string line = fmt::format("{} {}, resource {}[{}]", name(fetch.op),
                                 swizzled(fetch.dst.gpr, fetch.dst.select), fetch.resource,
                                 swizzled(fetch.src.gpr, fetch.src_select));
  if (fetch.op >= TexOp::Sample) {
    line += fmt::format(" sampler={}", fetch.sampler);
    note(line, fetch.normalized[0], "normalized");
  }
  for (unsigned i = 0; i < 3; ++i)
    note(line, fmt::format("offset_{}", kSlotNames[i]), fetch.offset[i]);
  return line;
}

std::string text_of(const ScratchRead& read) {
  const std::string index = read.indexed ? fmt::format("{}.{}", gpr_text(read.src.gpr, false),
                                                       kSlotNames[read.src_chan % kChannels])
                                         : fmt::to_string(read.array_base);
  return fmt::format("MEM_RD {}, scratch[{}]", swizzled(read.dst.gpr, read.dst.select), index);
}

std::string text_of(const Control& control) {
  std::string line(name(control.op));
  if (has_target(control.op) && control.op != CfOp::Push && control.op != CfOp::Pop) {
    line += fmt::format(" @{}", control.address);
  }
  if (control.op == CfOp::WaitAck) note(line, "outstanding", static_cast<int>(control.address));
  note(line, "pop", control.pop_count);
  note(line, "loop_constant", control.loop_constant);
  note(line, control.end_of_program, "end");
  note(line, !control.barrier, "no_barrier");
  return line;
}

std::string text_of(const FetchClause& clause) {
  return fmt::format("{} fetches={}", text_of(clause.control), clause.fetches.size());
}

std::string kcache_text(const std::array<KcacheSet, 2>& sets, unsigned first) {
  std::string text;
  for (unsigned i = 0; i < sets.size(); ++i) {
    const auto [buffer, line, lines] = sets[i];
    if (lines == 0) continue;
    text += fmt::format(" KC{}=CB{}[{}-{}]", first + i, buffer, line * kKcacheLineConstants,
                        ((line + lines) * kKcacheLineConstants) - 1);
  }
  return text;
}

std::string text_of(const AluClause& clause) {
  std::string line = fmt::format("{} groups={}{}", name(clause.op), clause.groups.size(),
                                 kcache_text(clause.kcache, 0));
  note(line, !clause.barrier, "no_barrier");
  return line;
}

std::string text_of(const AluExtension& extension) {
  return fmt::format("{}{}", name(extension.op), kcache_text(extension.kcache, 2));
}

std::string access_text(const MemoryAccess& access) {
  Swizzle data = kIdentitySwizzle;
  for (unsigned i = 0; i < kChannels; ++i) {
    if ((access.mask >> i & 1) == 0) data[i] = Select::Masked;
  }
  std::string text = swizzled(access.data_gpr, data);
  note(text, access.acknowledge, "ack");
  note(text, access.mark, "mark");
  note(text, access.end_of_program, "end");
  note(text, !access.barrier, "no_barrier");
  return text;
}

std::string text_of(const RatWrite& write) {
  return fmt::format("{} {} RAT{}[{}], {}", name(write.path), name(write.op), write.rat,
                     gpr_text(write.access.index_gpr, false), access_text(write.access));
}

std::string text_of(const ScratchWrite& write) {
  const MemoryAccess& access = write.access;
  return fmt::format(
      "{} scratch[{}], {}", name(write.op),
      access.indexed ? gpr_text(access.index_gpr, false) + ".x" : fmt::to_string(write.array_base),
      access_text(access));
}

// `first` stands before the first line, and as many spaces before the others.
std::string group_text(const AluGroup& group, const std::string& first) {
  std::string text;
  for (unsigned slot = 0; slot < kSlots; ++slot) {
    if (!group.slots[slot]) continue;
    text += text.empty() ? first : "\n" + std::string(first.size(), ' ');
    text += alu_text(*group.slots[slot], group, slot);
  }
  return text;
}

size_t item_count(const CfInstruction& instruction) {
  if (const auto* alu = std::get_if<AluClause>(&instruction)) return alu->groups.size();
  const auto* clause = std::get_if<FetchClause>(&instruction);
  return clause ? clause->fetches.size() : 0;
}

std::string cf_line(const Program& program, size_t address, unsigned indent) {
  return fmt::format("{:4}  {:{}}{}", address, "", indent, to_string(program.cf.at(address)));
}

std::string item_lines(const CfInstruction& instruction, size_t item, unsigned indent) {
  const std::string first = fmt::format("{:{}}{:10} ", "", indent, item);
  if (const auto* alu = std::get_if<AluClause>(&instruction))
    return group_text(alu->groups[item], first);
  return first + to_string(std::get<FetchClause>(instruction).fetches[item]);
}

}  // namespace

std::string to_string(const CfInstruction& instruction) {
  return std::visit([](const auto& each) { return text_of(each); }, instruction);
}

std::string to_string(const Fetch& fetch) {
  return std::visit([](const auto& each) { return text_of(each); }, fetch);
}

std::string to_string(const AluGroup& group) { return group_text(group, ""); }

std::string describe(const Program& program, size_t address) {
  return cf_line(program, address, 0);
}

std::string describe(const Program& program, size_t address, size_t item) {
  const CfInstruction& instruction = program.cf.at(address);
  if (item >= item_count(instruction)) return describe(program, address);
  return describe(program, address) + "\n" + item_lines(instruction, item, 0);
}

std::string disassemble(const Program& program) {
  const std::vector<Nesting> nesting = nesting_of(program);
  std::string text;
  for (size_t address = 0; address < program.cf.size(); ++address) {
    const CfInstruction& instruction = program.cf[address];
    unsigned depth = nesting[address].loops + nesting[address].pushes;
    const auto* control = std::get_if<Control>(&instruction);
    if (control && depth > 0 &&
        (control->op == CfOp::Else || control->op == CfOp::Pop || control->op == CfOp::LoopEnd)) {
      --depth;
    }
    const unsigned indent = 2 * std::min(depth, kDeepestIndent);
    text += cf_line(program, address, indent) + "\n";
    for (size_t item = 0; item < item_count(instruction); ++item) {
      text += item_lines(instruction, item, indent) + "\n";
    }
  }
  return text;
}

std::string disassemble(std::span<const u32> words, Isa isa) {
  return std::visit(
      Overloaded{[](const Program& program) { return disassemble(program); },
                 [](const Violation& violation) { return violation.message() + "\n"; }},
      decode_program(words, isa));
}

}  // namespace r600cl::hw
