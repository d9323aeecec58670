// Loop strength reduction: an address that moves by a fixed step becomes an induction variable of
// its own. A fetch can then start the iteration with no arithmetic before it, and later passes see
// the step.
//
//   loop (i += 1) { load p + i * pitch }   =>   loop (i += 1, q += pitch) { load q }
//
// An induction variable is start + n * step in iteration n. Sums of such values, and their products
// with loop invariants, have the same form modulo 2^32.
#include <map>
#include <unordered_map>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/rewrite_loops.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

constexpr size_t kMaxAddresses = 16;  // each takes a register

struct Recurrence {
  Operand start;
  Operand step;
};

class Reducer {
 public:
  Reducer(const ir::Builder& before, ir::Loop& loop, const Values& values)
      : before_(before), loop_(loop), values_(values), varying_(loop) {}

  void run() {
    for (const ir::Loop::Phi& phi : loop_.phis) {
      const std::optional<Operand> step = values_.step_of(phi);
      if (!step || varying_.contains(*step)) continue;
      recurrences_[phi.result.id] = {phi.initial, *step};
      addresses_[phi.result.id] = phi.result;
    }
    if (recurrences_.empty()) return;
    ir::for_each_instruction(loop_.body, [&](ir::Instruction& instruction) {
      if (instruction.is<ir::Alu>()) follow(instruction);
      if (ir::access_of(instruction) != nullptr) reduce(instruction.operands[0]);
    });
    if (steps_.empty()) return;
    // After the last instruction, but before a final break.
    ir::Region last;
    if (std::holds_alternative<ir::Break>(loop_.body.back())) {
      last.push_back(std::move(loop_.body.back()));
      loop_.body.pop_back();
    }
    ir::append(loop_.body, ir::Block{steps_});
    ir::append(loop_.body, std::move(last));
  }

 private:
  std::optional<Recurrence> recurrence_of(Operand operand) const {
    if (!varying_.contains(operand)) return Recurrence{operand, ir::kFalse};
    const auto found = recurrences_.find(operand.bits);
    return found == recurrences_.end() ? std::nullopt : std::optional(found->second);
  }

  void follow(const ir::Instruction& instruction) {
    Expression e = expression_of(instruction);
    const bool adds = e.op == AddInt || e.op == SubInt;
    // MUL_INT24 promises nothing unless it is a true product.
    if (e.op == MulInt24) e.op = MulLoInt;
    if (!adds && e.op != MulLoInt && e.op != LshlInt) return;
    if (e.op == MulLoInt && varying_.contains(e.b)) std::swap(e.a, e.b);
    const std::optional<Recurrence> x = recurrence_of(e.a);
    const std::optional<Recurrence> y = recurrence_of(e.b);
    if (!x || !y || (!adds && varying_.contains(e.b))) return;
    const Operand start = before_.alu(e.op, x->start, y->start);
    recurrences_[instruction.results[0].id] = {start,
                                               before_.alu(e.op, x->step, adds ? y->step : e.b)};
  }

  void reduce(Operand& address) {
    if (!varying_.contains(address) || !recurrences_.contains(address.bits)) return;
    if (!addresses_.contains(address.bits)) {
      if (steps_.size() == kMaxAddresses) return;
      const Recurrence& recurrence = recurrences_[address.bits];
      const ir::Value phi = before_.function().new_value();
      const ir::Value next = before_.function().new_value();
      loop_.phis.push_back({phi, recurrence.start, next});
      steps_.push_back(instruction_for({AddInt, phi, recurrence.step}, next));
      addresses_[address.bits] = phi;
    }
    address = addresses_[address.bits];
  }

  const ir::Builder& before_;
  ir::Loop& loop_;
  const Values& values_;
  Varying varying_;
  std::unordered_map<u32, Recurrence> recurrences_;
  std::map<u32, ir::Value> addresses_;  // the phi that stands for each
  std::vector<ir::Instruction> steps_;
};

}  // namespace

void reduce_strength(ir::Function& function) {
  const Values values(function);
  rewrite_loops(function, [&](const ir::Builder& before, ir::Loop&& loop) {
    Reducer(before, loop, values).run();
    before.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
