#include "compiler/backend/analysis/values.h"

#include <algorithm>

#include "compiler/backend/analysis/induction.h"
#include "compiler/backend/ir/header.h"
#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

Known known_element(u32 bytes, bool sign_extend) {
  const i64 count = i64{1} << (8 * bytes);
  return sign_extend ? Known(-count / 2, count / 2 - 1) : Known(0, count - 1);
}

}  // namespace

Expression expression_of(const ir::Instruction& instruction) {
  const auto* alu = instruction.as<ir::Alu>();
  if (alu == nullptr || alu->clamp) return {};
  std::array<Operand, 3> in;
  std::ranges::copy(instruction.operands, in.begin());
  return {alu->op, in[0], in[1], in[2]};
}

ir::Instruction instruction_for(const Expression& expression, ir::Value result) {
  ir::Operands operands{expression.a, expression.b, expression.c};
  while (operands.size() > hw::info(expression.op).operands) operands.pop_back();
  return {ir::Alu{expression.op}, operands, {result}};
}

bool is_comparison(hw::AluOp op) { return hw::info(op).gives_truth(); }

std::optional<Expression> inverse_of(const Expression& e) {
  switch (e.op) {
    case SetEInt: return {{SetNeInt, e.a, e.b}};
    case SetNeInt: return {{SetEInt, e.a, e.b}};
    case SetEDx10: return {{SetNeDx10, e.a, e.b}};
    case SetNeDx10: return {{SetEDx10, e.a, e.b}};
    case SetGtInt: return {{SetGeInt, e.b, e.a}};
    case SetGeInt: return {{SetGtInt, e.b, e.a}};
    case SetGtUint: return {{SetGeUint, e.b, e.a}};
    case SetGeUint: return {{SetGtUint, e.b, e.a}};
    default: return std::nullopt;
  }
}

Values::Values(const ir::Function& function)
    : assumptions_(function.assumptions), entries_(function.value_count) {
  entries_.reserve(2 * size_t{function.value_count});
  ir::for_each_operand(function.body, [&](Operand operand) {
    if (operand.is_value()) ++entries_[operand.bits].uses;
  });
  // A loop's phis need the definitions that follow them.
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    if (instruction.is<ir::Alu>()) {
      entries_[instruction.results[0].id].definition = expression_of(instruction);
    }
  });
  analyse(function.body);
}

const Values::Entry& Values::entry(Operand operand) const {
  static constexpr Entry kNothing{};
  return operand.is_value() && operand.bits < entries_.size() ? entries_[operand.bits] : kNothing;
}

Values::Entry& Values::entry_for(ir::Value value) {
  if (value.id >= entries_.size()) entries_.resize(value.id + 1);
  return entries_[value.id];
}

Expression Values::definition(Operand operand) const {
  return operand.has_modifiers() ? Expression{} : entry(operand).definition;
}

Known Values::known(Operand operand) const {
  if (operand.has_modifiers()) return {};
  if (operand.is_literal()) return Known::exactly(operand.bits);
  if (!operand.is_constant()) return entry(operand).known;
  const auto found = assumptions_.find(operand.bits);
  if (found == assumptions_.end()) return {};
  return {found->second.min, found->second.max, found->second.alignment - 1};
}

Known Values::known(const Expression& expression) const {
  if (expression.op == Mov) return known(expression.a);
  if (hw::info(expression.op).source != hw::AluType::Int) {
    return Known::result_of(expression.op, {}, {}, {});
  }
  // Where a work-group starts in its dispatch.
  const std::optional<u8> dimension = entry(expression.a).work_group_dimension;
  if (expression.op == MulLoInt && dimension && expression.b == header::local_size(*dimension)) {
    const i64 most = i64{compiler::kMaxDispatchWorkGroups - 1} * compiler::kMaxWorkGroupSize;
    return {0, std::min(most, known(header::global_size(*dimension)).as_unsigned().high)};
  }
  // Its number in the launch.
  if (expression.op == AddInt && dimension &&
      expression.b == header::first_work_group(*dimension) &&
      assumptions_.contains(header::work_group_count(*dimension).bits))
    return {0,
            std::max<i64>(known(header::work_group_count(*dimension)).as_unsigned().high - 1, 0)};
  return Known::result_of(expression.op, known(expression.a), known(expression.b),
                          known(expression.c));
}

Split Values::split(Operand operand) const {
  if (operand.is_literal()) return {ir::kFalse, operand.bits};
  const Expression sum = definition(operand);
  return sum.by_literal(AddInt) ? Split{sum.a, sum.b.bits} : Split{operand};
}

std::optional<Operand> Values::step_of(const ir::Loop::Phi& phi) const {
  const Expression next = definition(phi.next);
  if (next.op != AddInt) return std::nullopt;
  if (next.a == phi.result) return next.b;
  if (next.b == phi.result) return next.a;
  return std::nullopt;
}

Known Values::known_result(const ir::Instruction& instruction) const {
  return std::visit(
      Overloaded{
          [&](const ir::Input& input) {
            const bool is_local = input.source == ir::Input::Source::LocalId;
            const Known count =
                known((is_local ? header::local_size : header::work_group_count)(input.dimension));
            return Known(0, std::clamp<i64>(count.as_unsigned().high, 1,
                                            is_local ? compiler::kMaxWorkGroupSize
                                                     : compiler::kMaxDispatchWorkGroups) -
                                1);
          },
          [](const ir::WideAlu& alu) {
            return hw::info(alu.op).gives_truth() ? Known(-1, 0) : Known();
          },
          [](const ir::Load& load) {
            return known_element(load.access.element_bytes, load.sign_extend);
          },
          [](const ir::Fetch& fetch) {
            return known_element(fetch.element_bytes, fetch.sign_extend);
          },
          [](const ir::Lds& lds) {
            if (lds.op == hw::LdsOp::UbyteReadRet) return known_element(1, false);
            return lds.op == hw::LdsOp::UshortReadRet ? known_element(2, false) : Known();
          },
          [&](const ir::Divide&) {
            const Known dividend = known(instruction.operands[0]);
            const Known divisor = known(instruction.operands[1]);
            if (!dividend.fits(31) || !divisor.fits(31)) return Known();
            const auto [low, high] = dividend.as_unsigned();
            const auto [least, most] = divisor.as_unsigned();
            return least > 0 ? Known(low / most, high / least) : Known(0, high);
          },
          [](const auto&) { return Known(); },
      },
      instruction.operation);
}

void Values::note(const ir::Instruction& instruction) {
  if (instruction.results.empty()) return;
  const Expression expression = expression_of(instruction);
  const Known result = instruction.is<ir::Alu>() ? known(expression) : known_result(instruction);
  const auto* input = instruction.as<ir::Input>();
  const bool computes = ir::is_arithmetic(instruction) || instruction.is<ir::Divide>();
  const bool uniform =
      input != nullptr
          ? input->source == ir::Input::Source::GroupId
          : computes && std::ranges::all_of(instruction.operands,
                                            [&](Operand operand) { return is_uniform(operand); });
  for (const ir::Value value : instruction.results) {
    Entry& noted = entry_for(value);
    noted = {expression, result, noted.uses, uniform, {}};
    if (input != nullptr && uniform) noted.work_group_dimension = input->dimension;
  }
}

void Values::note(const ir::If::Phi& phi) {
  const Known joined = Known::either(known(phi.then_value), known(phi.else_value));
  entry_for(phi.result).known = joined;
}

void Values::analyse(const ir::Region& region) {
  for (const ir::Node& node : region) {
    if (const auto* block = std::get_if<ir::Block>(&node)) {
      for (const ir::Instruction& instruction : block->instructions) note(instruction);
    } else if (const auto* branch = std::get_if<ir::If>(&node)) {
      analyse(branch->then_region);
      analyse(branch->else_region);
      for (const ir::If::Phi& phi : branch->phis) note(phi);
    } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
      analyse(*loop);
    }
  }
}

void Values::analyse(const ir::Loop& loop) {
  // Nothing is known yet of what the body computes, so a step or a bound from there tells nothing.
  const std::vector<ExitCondition> exits = exit_conditions_of(loop, *this);
  const std::optional<u32> trips = prove_max_trips(loop, *this);
  for (const ir::Loop::Phi& phi : loop.phis)
    entries_[phi.result.id].known = known_induction_variable(phi, exits, trips, *this);
  analyse(loop.body);
  bool is_first = true;
  for (const ir::Node& part : loop.body) {
    const auto* exit = std::get_if<ir::Break>(&part);
    if (exit == nullptr) continue;
    for (size_t i = 0; i < exit->values.size(); ++i) {
      Known& result = entries_[loop.results[i].id].known;
      result = is_first ? known(exit->values[i]) : Known::either(result, known(exit->values[i]));
    }
    is_first = false;
  }
}

}  // namespace r600cl::backend
