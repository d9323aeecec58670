#include <bit>
#include <cmath>
#include <functional>
#include <string>
#include <unordered_map>

#include <fmt/format.h>

#include "compiler/backend/ir/syntax.h"
#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/walk.h"
#include "support/types.h"

namespace r600cl::backend::ir {
namespace {

std::string literal_text(u32 bits, bool is_float) {
  const auto number = std::bit_cast<float>(bits);
  if (is_float && (std::isnormal(number) || number == 0)) {
    std::string text = fmt::format("{}", number);
    if (text.find('.') == std::string::npos)
      text.insert(std::min(text.find('e'), text.size()), ".0");
    return text;
  }
  const auto integer = static_cast<i32>(bits);
  return integer > -65536 && integer < 65536 ? fmt::format("{}", integer)
                                             : fmt::format("{:#x}", bits);
}

std::string access_name(std::string_view verb, const Access& access) {
  return fmt::format("{}.{}.{}", verb, syntax::kSpaces.at(static_cast<size_t>(access.space)),
                     access.element_bytes * 8);
}

std::string name_of(const Operation& operation) {
  return std::visit(
      Overloaded{
          [](const Alu& alu) { return std::string(hw::info(alu.op).name); },
          [](const WideAlu& alu) { return std::string(hw::info(alu.op).name); },
          [](const Input& input) {
            return fmt::format("{}.{}", syntax::kInputs.at(static_cast<size_t>(input.source)),
                               syntax::kDimensions.at(input.dimension));
          },
          [](const Fetch& fetch) { return fmt::format("fetch.{}", fetch.element_bytes * 8); },
          [](const Texture& texture) { return fmt::format("tex.{}", hw::name(texture.op)); },
          [](const Rat& rat) { return fmt::format("rat.{}", hw::name(rat.op)); },
          [](const Lds& lds) { return fmt::format("lds.{}", hw::name(lds.op)); },
          [](const Indexed&) { return std::string("indexed"); },
          [](const Clock&) { return std::string("clock"); },
          [](const Barrier&) { return std::string("barrier"); },
          [](const WaitAck&) { return std::string("wait_ack"); },
          [](const Fence&) { return std::string("fence"); },
          [](const Divide&) { return std::string("divide"); },
          [](const Load& load) { return access_name("load", load.access); },
          [](const Store& store) { return access_name("store", store.access); },
          [](const Atomic& atomic) {
            return fmt::format("atomic.{}.{}",
                               syntax::kSpaces.at(static_cast<size_t>(atomic.access.space)),
                               syntax::kAtomics.at(static_cast<size_t>(atomic.op)));
          },
      },
      operation);
}

bool reads_floats(hw::AluOp op) { return hw::info(op).source == hw::AluType::Float; }

class Printer {
 public:
  std::string function_text(const Function& function) {
    number(function.body);
    if (function.private_bytes != 0) line(fmt::format("private {}", function.private_bytes));
    for (const PrivateArray& array : function.private_arrays) {
      line(fmt::format("array {:#x}, {}", array.address, array.bytes));
    }
    for (const auto& [dword, assumed] : function.assumptions) {
      line(fmt::format("assume c[{}] min={} max={} align={}", dword, assumed.min,
                       literal_text(assumed.max, false), assumed.alignment));
    }
    for (const auto& [pointer, offset] : function.tables) {
      line(fmt::format("table c[{}], {}", pointer, offset));
    }
    for (const auto& [dword, instruction] : function.uniforms) {
      line(fmt::format("host c[{}] = {}", dword, instruction_text(instruction)));
    }
    region(function.body);
    return std::move(text_);
  }

  std::string instruction_text(const Instruction& instruction) const {
    std::string text = assigned(instruction.results) + name_of(instruction.operation);
    const auto* alu = instruction.as<Alu>();
    if (!instruction.operands.empty()) {
      text += " " + joined(instruction.operands, [&](Operand source) {
                return operand(source, alu != nullptr && reads_floats(alu->op));
              });
    }
    Operation operation = instruction.operation;
    syntax::for_each_attribute(operation, [&]<typename T>(const char* name, T& field, u32 usual) {
      if (static_cast<u32>(field) == usual) return;
      text += std::is_same_v<T, bool> ? fmt::format(" {}", name)
                                      : fmt::format(" {}={}", name, literal_text(field, false));
    });
    return text;
  }

 private:
  void number(const Region& nodes) {
    const auto define = [&](Value value) { numbers_.emplace(value.id, numbers_.size()); };
    for (const Node& node : nodes) {
      if (const auto* loop = std::get_if<Loop>(&node)) {
        for (const Loop::Phi& phi : loop->phis) define(phi.result);
      }
      for_each_child(node, [&](const Region& child) { number(child); });
      for_each_own_result(node, define);
    }
  }

  std::string operand(Operand source, bool is_float = false) const {
    std::string text = "undef";
    if (source.is_value()) {
      const auto found = numbers_.find(source.bits);
      text = fmt::format("%{}", found == numbers_.end() ? source.bits : found->second);
    } else if (source.is_literal()) {
      text = literal_text(source.bits, is_float);
    } else if (source.is_constant()) {
      text = fmt::format("c[{}]", source.bits);
    }
    if (source.abs) text = "|" + text + "|";
    if (!source.neg) return text;
    return source.is_literal() && !source.abs ? "-(" + text + ")" : "-" + text;
  }

  template <typename Items, typename Text>
  static std::string joined(const Items& items, const Text& text_of) {
    std::string text;
    for (const auto& item : items) text += (text.empty() ? "" : ", ") + text_of(item);
    return text;
  }

  template <typename Items, typename Projection = std::identity>
  std::string operands(const Items& items, Projection project = {}) const {
    return joined(items, [&](const auto& item) { return operand(std::invoke(project, item)); });
  }

  template <typename Items, typename Projection = std::identity>
  std::string assigned(const Items& items, Projection project = {}) const {
    return items.empty() ? "" : operands(items, project) + " = ";
  }

  template <typename Items, typename Projection = std::identity>
  std::string passed(const Items& items, Projection project = {}) const {
    return items.empty() ? "" : " (" + operands(items, project) + ")";
  }

  std::string condition(const Condition& test) const {
    const bool is_float = reads_floats(test.compare);
    return fmt::format("{} {}, {}", hw::info(test.compare).name,
                       operand(test.operands[0], is_float), operand(test.operands[1], is_float));
  }

  void line(const std::string& text) { text_.append(indent_, ' ').append(text).push_back('\n'); }

  void nested(const Region& nodes) {
    indent_ += 2;
    region(nodes);
    indent_ -= 2;
  }

  void region(const Region& nodes) {
    for (const Node& node : nodes) std::visit([&](const auto& part) { write(part); }, node);
  }

  void write(Origin origin) {
    if (std::exchange(source_line_, origin.line) == origin.line) return;
    line(fmt::format("line {}, {}", origin.line.file, origin.line.number));
  }

  void write(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      write(instruction.origin);
      line(instruction_text(instruction));
    }
  }

  void write(const If& branch) {
    write(branch.origin);
    line(assigned(branch.phis, &If::Phi::result) + "if " + condition(branch.condition) + " {");
    nested(branch.then_region);
    if (!branch.phis.empty() || !branch.else_region.empty()) {
      line("}" + passed(branch.phis, &If::Phi::then_value) + " else {");
      nested(branch.else_region);
    }
    line("}" + passed(branch.phis, &If::Phi::else_value));
  }

  void write(const Loop& loop) {
    const std::string phis = joined(loop.phis, [&](const Loop::Phi& phi) {
      return operand(phi.result) + " = " + operand(phi.initial);
    });
    line(assigned(loop.results) + "loop" + (phis.empty() ? "" : " (" + phis + ")") +
         (loop.max_trips == 0 ? "" : fmt::format(" max_trips={}", loop.max_trips)) +
         (loop.is_short ? " short {" : " {"));
    nested(loop.body);
    line("}" + passed(loop.phis, &Loop::Phi::next));
  }

  void write(const Break& exit) {
    write(exit.origin);
    line("break " + condition(exit.condition) + passed(exit.values));
  }

  std::unordered_map<u32, u32> numbers_;
  std::string text_;
  size_t indent_ = 0;
  compiler::SourceLine source_line_;
};

}  // namespace

std::string print(const Function& function) { return Printer().function_text(function); }

std::string print(const Instruction& instruction) {
  return Printer().instruction_text(instruction);
}

}  // namespace r600cl::backend::ir
