// Code as text. `%3@v2.y` is value 3, in channel y of virtual register 2. Scheduled
// instructions show their slot; `*` starts an ALU group, and `**` a clause too.
#include <fmt/format.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/machine/code/code.h"

namespace r600cl::backend::machine {
namespace {

using hw::kSlotNames;

class Printer {
 public:
  explicit Printer(const Code& code)
      : code_(code),
        numbers_(code.value_count(), kNone),
        read_(code.value_count()),
        residents_(std::max(code.register_count(), hw::kGprs)),
        register_numbers_(residents_.size(), kNone) {
    for (const Instruction& instruction : code.instructions) {
      for_each_read(instruction, [&](Value value) { read_[value.id] = true; });
      for (const Value result : instruction.results) {
        if (code.location(result).reg != kNone) ++residents_[code.location(result).reg];
      }
      scheduled_ |= instruction.starts != Starts::Nothing;
    }
  }

  std::string text() {
    std::string text;
    size_t depth = 0;
    for (const Instruction& instruction : code_.instructions) {
      const Kind kind = instruction.kind;
      if (kind == Kind::Input && !read_[instruction.results[0].id]) continue;
      if (kind == Kind::Else || kind == Kind::EndIf || kind == Kind::EndLoop) --depth;
      text.append(2 * depth, ' ').append(line(instruction)).push_back('\n');
      if (kind == Kind::If || kind == Kind::Else || kind == Kind::Loop) ++depth;
    }
    return text;
  }

 private:
  std::string line(const Instruction& instruction) {
    std::string text;
    if (scheduled_ && instruction.in_alu_group()) {
      text = fmt::format("{:<2} {}: ", std::string(static_cast<size_t>(instruction.starts), '*'),
                         kSlotNames[instruction.slot]);
    }
    for (size_t i = 0; i < instruction.results.size(); ++i) {
      text += definition(instruction.results[i]);
      text += i + 1 == instruction.results.size() ? " = " : ", ";
    }
    const std::string operation = name_and_attributes(instruction);
    const size_t name_length = std::min(operation.find(' '), operation.size());
    text += operation.substr(0, name_length);
    for (size_t i = 0; i < instruction.operands.size(); ++i) {
      text += (i == 0 ? " " : ", ") + operand(instruction.operands[i]);
    }
    return text + operation.substr(name_length);
  }

  static std::string name_and_attributes(const Instruction& instruction) {
    switch (instruction.kind) {
      case Kind::If: return "if";
      case Kind::Else: return "else";
      case Kind::EndIf: return "end_if";
      case Kind::Loop: return "loop";
      case Kind::Break: return instruction.is_inverted ? "break unless" : "break";
      case Kind::EndLoop: return "end_loop";
      case Kind::PhiSource: return "phi_source";
      case Kind::PhiResult: return "phi_result";
      default: return ir::print(ir::Instruction{.operation = instruction.operation});
    }
  }

  std::string definition(Value value) {
    numbers_[value.id] = next_number_++;
    std::string text = fmt::format("%{}", numbers_[value.id]);
    const Location location = code_.location(value);
    if (location.reg == kNone) return text;
    if (code_.gprs != 0 || location.reg < kInputRegisters) {
      text += fmt::format("@R{}", location.reg);
    } else if (residents_[location.reg] > 1) {
      if (register_numbers_[location.reg] == kNone)
        register_numbers_[location.reg] = next_register_++;
      text += fmt::format("@v{}", register_numbers_[location.reg]);
    }
    return location.channel == kAnyChannel ? text : text + '.' + kSlotNames[location.channel];
  }

  static std::string special(hw::AluSource source) {
    switch (source.sel) {
      case hw::sel::kPreviousVector: return std::string("PV.") + kSlotNames[source.chan];
      case hw::sel::kPreviousScalar: return "PS";
      case hw::sel::kHwWaveId: return "HW_WAVE_ID";
      case hw::sel::kSeId: return "SE_ID";
      case hw::sel::kTimeLo: return "TIME_LO";
      case hw::sel::kLdsQueueAPop: return "pop";
      case hw::sel::kLdsQueueBPop: return "pop_b";
      default: return fmt::format("SEL{}", source.sel);
    }
  }

  std::string operand(Operand source) const {
    std::string text = "undef";
    if (source.is_value()) text = fmt::format("%{}", numbers_[source.bits]);
    if (source.is_constant()) text = fmt::format("c[{}]", source.bits);
    if (source.is_special()) text = special(source.special());
    if (source.is_literal()) {
      text = source.bits < 65536 ? std::to_string(source.bits) : fmt::format("{:#x}", source.bits);
    }
    if (source.abs) text = "|" + text + "|";
    return source.neg ? "-" + text : text;
  }

  const Code& code_;
  std::vector<u32> numbers_;
  std::vector<bool> read_;
  std::vector<u32> residents_;
  std::vector<u32> register_numbers_;
  u32 next_number_ = 0;
  u32 next_register_ = 0;
  bool scheduled_ = false;
};

}  // namespace

std::string print(const Code& code) { return Printer(code).text(); }

}  // namespace r600cl::backend::machine
