#include "tests/backend/interpreter.h"

#include <stdexcept>

#include "hardware/isa/approximation.h"
#include "hardware/isa/evaluate.h"

namespace r600cl::test {
namespace {

namespace ir = backend::ir;

struct Interpreter {
  const std::vector<u32>& constants;
  float error;
  std::vector<u32> values;
  Run run;

  u32 read(ir::Operand operand) const {
    u32 bits = operand.is_undefined() ? 0xDEADBEEF : operand.bits;
    if (operand.is_value()) bits = values[bits];
    if (operand.is_constant()) bits = constants.at(bits);
    return hw::modify_operand(bits, operand.abs, operand.neg);
  }

  bool holds(const ir::Condition& test) const {
    return hw::evaluate(test.compare, read(test.operands[0]), read(test.operands[1])) != 0;
  }

  void execute(const ir::Instruction& instruction) {
    std::array<u32, 5> in{};
    for (size_t i = 0; i < instruction.operands.size(); ++i) in[i] = read(instruction.operands[i]);
    if (const auto* alu = instruction.as<ir::Alu>()) {
      const u32 result = hw::info(alu->op).approximate()
                             ? hw::approximate(alu->op, in[0], error)
                             : hw::evaluate(alu->op, in[0], in[1], in[2]);
      values[instruction.results[0].id] = hw::modify_result(result, {}, alu->clamp);
    } else if (const auto* divide = instruction.as<ir::Divide>()) {
      values[instruction.results[0].id] =
          divide->is_signed ? i64{i32(in[0])} / i32(in[1]) : in[0] / in[1];
    } else if (instruction.is<ir::Store>()) {
      run.stored.push_back(in[1]);
    } else if (instruction.is<ir::Barrier>()) {
      run.stored.push_back(~0U);
    } else {
      throw std::invalid_argument("the interpreter does not know this instruction");
    }
  }

  void execute(const ir::Loop& loop) {
    std::vector<u32> next;
    for (const ir::Loop::Phi& phi : loop.phis) next.push_back(read(phi.initial));
    for (u32 trip = 1;; ++trip) {
      if (loop.max_trips != 0 && trip > loop.max_trips)
        throw std::logic_error("a loop passes its max_trips");
      run.most_trips = std::max(run.most_trips, trip);
      for (size_t i = 0; i < next.size(); ++i) values[loop.phis[i].result.id] = next[i];
      if (const ir::Break* exit = execute(loop.body)) {
        for (size_t i = 0; i < exit->values.size(); ++i)
          values[loop.results[i].id] = read(exit->values[i]);
        return;
      }
      for (size_t i = 0; i < next.size(); ++i) next[i] = read(loop.phis[i].next);
    }
  }

  // Returns the break that was taken.
  const ir::Break* execute(const ir::Region& region) {
    for (const ir::Node& node : region) {
      if (const auto* block = std::get_if<ir::Block>(&node)) {
        for (const ir::Instruction& instruction : block->instructions) execute(instruction);
      } else if (const auto* branch = std::get_if<ir::If>(&node)) {
        const bool taken = holds(branch->condition);
        execute(taken ? branch->then_region : branch->else_region);
        for (const ir::If::Phi& phi : branch->phis)
          values[phi.result.id] = read(taken ? phi.then_value : phi.else_value);
      } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        execute(*loop);
      } else if (holds(std::get<ir::Break>(node).condition)) {
        return &std::get<ir::Break>(node);
      }
    }
    return nullptr;
  }
};

}  // namespace

Run interpret(const ir::Function& function, const std::vector<u32>& constants, float error) {
  Interpreter interpreter{constants, error, std::vector<u32>(function.value_count), {}};
  interpreter.execute(function.body);
  return interpreter.run;
}

}  // namespace r600cl::test
