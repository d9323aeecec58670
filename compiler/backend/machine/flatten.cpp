// Out-of-SSA translation by copies (Sreedhar's method I), which also turns the IR's tree into a
// list. Each phi becomes a variable: values that share one location, here v.
//
//   x = if c { } (a) else { } (b)        if c;  v = a; phi_source v
//                                   =>   else;  v = b; phi_source v
//                                        end_if;  v = phi_result; x = v
//
// Every operand of a phi is copied into the variable just before control leaves, and the result is
// copied out just after it arrives. Nothing else touches the variable, so these copies are right in
// any order. Coalescing removes most of them; they are placed so that it can.
#include <map>
#include <unordered_map>

#include "compiler/backend/error.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {
namespace {

using hw::AluOp;

constexpr int kFewCopies = 8;

AluOp predicate_for(AluOp compare) {
  switch (compare) {
    case AluOp::SetEInt: return AluOp::PredSetEInt;
    case AluOp::SetNeInt: return AluOp::PredSetNeInt;
    case AluOp::SetGtInt: return AluOp::PredSetGtInt;
    case AluOp::SetGeInt: return AluOp::PredSetGeInt;
    case AluOp::SetGtUint: return AluOp::PredSetGtUint;
    case AluOp::SetGeUint: return AluOp::PredSetGeUint;
    case AluOp::SetEDx10: return AluOp::PredSetE;
    case AluOp::SetNeDx10: return AluOp::PredSetNe;
    case AluOp::SetGtDx10: return AluOp::PredSetGt;
    case AluOp::SetGeDx10: return AluOp::PredSetGe;
    default: throw InternalError("flatten: a condition is not a comparison");
  }
}

Kind kind_of(const ir::Operation& operation) {
  return std::visit(Overloaded{[](const ir::Alu&) { return Kind::Alu; },
                               [](const ir::WideAlu&) { return Kind::Alu; },
                               [](const ir::Input&) { return Kind::Input; },
                               [](const ir::Fetch&) { return Kind::Fetch; },
                               [](const ir::Texture&) { return Kind::Fetch; },
                               [](const ir::Rat&) { return Kind::Store; },
                               [](const ir::Lds&) { return Kind::Lds; },
                               [](const ir::Indexed&) { return Kind::Indexed; },
                               [](const ir::Barrier&) { return Kind::Barrier; },
                               [](const ir::WaitAck&) { return Kind::WaitAck; },
                               [](const auto&) -> Kind {
                                 throw InternalError("flatten: an abstract instruction is left");
                               }},
                    operation);
}

bool is_empty(const ir::Node& node) {
  const auto* block = std::get_if<ir::Block>(&node);
  return block != nullptr && block->instructions.empty();
}

bool is_break(const ir::Node& node) { return std::holds_alternative<ir::Break>(node); }

// Phis in an order in which each comes before the one whose old value it takes, cycles aside.
std::vector<u32> back_edge_order(const ir::Loop& loop) {
  const auto count = static_cast<u32>(loop.phis.size());
  std::unordered_map<u32, u32> index_of;
  for (u32 i = 0; i < count; ++i) index_of[loop.phis[i].result.id] = i;
  std::vector<u32> order;
  std::vector<bool> seen(count);
  for (u32 first = 0; first < count; ++first) {
    const size_t chain = order.size();
    for (u32 i = first; i != kNone && !seen[i];) {
      seen[i] = true;
      order.push_back(i);
      const ir::Operand next = loop.phis[i].next;
      i = next.is_value() && index_of.contains(next.bits) ? index_of[next.bits] : kNone;
    }
    std::reverse(order.begin() + static_cast<std::ptrdiff_t>(chain), order.end());
  }
  std::ranges::reverse(order);
  return order;
}

class Flattener {
 public:
  Flattener(const ir::Function& function, hw::Family family) {
    code_.chip = &hw::chip_of(family);
    code_.private_bytes = function.private_bytes;
    code_.indexed_registers = ir::indexed_registers(function.body);
    code_.has_lines = function.has_lines;
    while (code_.value_count() < function.value_count) code_.new_value();
    for (u32 input = 0; input < kInputs; ++input) {
      const Location location = input_location(input);
      add({.kind = Kind::Input,
           .operation = ir::Input{static_cast<ir::Input::Source>(location.reg), location.channel},
           .results = {code_.new_value(location)}});
    }
    region(function.body);
  }

  Code take() { return std::move(code_); }

 private:
  // Each is named by the value that its PhiResult defines.
  using Variables = std::vector<Value>;
  using Values = std::vector<Value>;

  void add(const Instruction& instruction) { code_.instructions.push_back(instruction); }

  Variables new_variables(size_t count) {
    Variables variables(count);
    for (Value& variable : variables) variable = code_.new_value();
    return variables;
  }

  void copy_in(Value variable, ir::Operand source, Values& copies) {
    if (source.is_undefined()) return;
    copies.push_back(code_.new_value(code_.location(variable)));
    add(alu(AluOp::Mov, copies.back(), {source}));
  }

  template <typename Items, typename Projection = std::identity>
  Values copy_in(const Variables& variables, const Items& items, Projection source = {}) {
    Values copies;
    for (size_t i = 0; i < items.size(); ++i) {
      copy_in(variables[i], std::invoke(source, items[i]), copies);
    }
    return copies;
  }

  void leave(const Values& copies, Kind marker) {
    for (const Value copy : copies) add({.kind = Kind::PhiSource, .operands = {copy}});
    add({.kind = marker});
  }

  template <typename Items, typename Projection = std::identity>
  void copy_out(const Variables& variables, const Items& items, Projection result = {}) {
    for (const Value variable : variables) add({.kind = Kind::PhiResult, .results = {variable}});
    for (size_t i = 0; i < items.size(); ++i) {
      add(alu(AluOp::Mov, std::invoke(result, items[i]), {variables[i]}));
    }
  }

  void test(const ir::Condition& condition, ir::Origin origin) {
    add({.kind = Kind::SetPredicate,
         .operation = ir::Alu{predicate_for(condition.compare)},
         .operands = {condition.operands[0], condition.operands[1]},
         .origin = origin});
  }

  void region(std::span<const ir::Node> nodes, const Variables& exits = {}) {
    for (const ir::Node& node : nodes) {
      std::visit(Overloaded{[&](const ir::Break& exit) {
                              const Values copies = copy_in(exits, exit.values);
                              test(exit.condition, exit.origin);
                              leave(copies, Kind::Break);
                            },
                            [&](const auto& part) { lower(part); }},
                 node);
    }
  }

  void lower(const ir::Block& block) {
    for (const ir::Instruction& from : block.instructions) {
      if (const auto* input = from.as<ir::Input>()) {
        const u32 position = static_cast<u32>(input->source) * 3 + input->dimension;
        Value& result = code_.instructions[position].results[0];
        code_.location(from.results[0]) = code_.location(result);
        result = from.results[0];
        continue;
      }
      if (from.is<ir::Clock>()) {
        const Operand now(hw::AluSource{hw::sel::kTimeLo});
        add(alu(AluOp::SubInt, from.results[0], {now, from.operands[0]}));
        continue;
      }
      Instruction instruction{kind_of(from.operation), from.operation, {}, from.results};
      instruction.origin = from.origin;
      for (const ir::Operand operand : from.operands) instruction.operands.push_back(operand);
      add(instruction);
    }
  }

  void lower(const ir::If& branch) {
    const Variables variables = new_variables(branch.phis.size());
    // A few copies are not worth an ELSE and a clause: all lanes make them, before the test.
    const auto certain_copies = std::ranges::count_if(branch.phis, [](const ir::If::Phi& phi) {
      return phi.else_value.is_literal() || phi.else_value.is_constant();
    });
    const bool has_else =
        certain_copies > kFewCopies || !std::ranges::all_of(branch.else_region, is_empty);
    Values else_copies;
    if (!has_else) else_copies = copy_in(variables, branch.phis, &ir::If::Phi::else_value);
    test(branch.condition, branch.origin);
    add({.kind = Kind::If});
    region(branch.then_region);
    leave(copy_in(variables, branch.phis, &ir::If::Phi::then_value), Kind::Else);
    region(branch.else_region);
    if (has_else) else_copies = copy_in(variables, branch.phis, &ir::If::Phi::else_value);
    leave(else_copies, Kind::EndIf);
    copy_out(variables, branch.phis, &ir::If::Phi::result);
  }

  void lower(const ir::Loop& loop) {
    const Variables carried = new_variables(loop.phis.size());
    const Variables exits = new_variables(loop.results.size());
    leave(copy_in(carried, loop.phis, &ir::Loop::Phi::initial), Kind::Loop);
    copy_out(carried, loop.phis, &ir::Loop::Phi::result);

    // A break at the very end waits for the back edge's copies, which then need no clause.
    std::span<const ir::Node> body = loop.body;
    while (!body.empty() && is_empty(body.back())) body = body.first(body.size() - 1);
    std::optional<ir::Break> last;
    if (!body.empty() && is_break(body.back())) {
      last = std::get<ir::Break>(body.back());
      body = body.first(body.size() - 1);
    }

    // What the end needs of the old values is copied at the top, off the critical path, so that
    // the new values can be computed in place.
    std::unordered_map<u32, std::optional<Value>> kept;
    for (const ir::Loop::Phi& phi : loop.phis) kept[phi.result.id];
    const auto keep = [&](ir::Operand& operand) {
      if (!operand.is_value() || !kept.contains(operand.bits)) return;
      std::optional<Value>& copy = kept[operand.bits];
      if (!copy) add(alu(AluOp::Mov, copy.emplace(code_.new_value()), {operand.value()}));
      operand.bits = copy->id;
    };
    std::vector<ir::Loop::Phi> phis = loop.phis;
    for (ir::Loop::Phi& phi : phis) keep(phi.next);
    if (last) {
      std::ranges::for_each(last->values, keep);
      std::ranges::for_each(last->condition.operands, keep);
    }

    region(body, exits);
    // If that break is the only one, what it shares with the back edge needs only one variable.
    std::map<ir::Operand, u32> carriers;
    if (std::ranges::none_of(body, is_break)) {
      for (u32 i = 0; i < phis.size(); ++i) carriers.emplace(phis[i].next, i);
      carriers.erase(ir::kUndefined);
    }
    Values exit_copies;
    std::vector<bool> is_shared(phis.size());
    for (size_t i = 0; last && i < exits.size(); ++i) {
      if (const auto carrier = carriers.extract(last->values[i])) {
        code_.location(exits[i]) = code_.location(carried[carrier.mapped()]);
        is_shared[carrier.mapped()] = true;
      } else {
        copy_in(exits[i], last->values[i], exit_copies);
      }
    }
    Values next_copies;
    for (const u32 i : back_edge_order(loop)) {
      copy_in(carried[i], phis[i].next, next_copies);
      if (is_shared[i]) exit_copies.push_back(next_copies.back());
    }
    if (last) {
      test(last->condition, last->origin);
      leave(exit_copies, Kind::Break);
    }
    leave(next_copies, Kind::EndLoop);
    copy_out(exits, loop.results);
  }

  Code code_;
};

}  // namespace

Code flatten(const ir::Function& function, hw::Family family) {
  return Flattener(function, family).take();
}

}  // namespace r600cl::backend::machine
