#include "compiler/backend/ir/validate.h"

#include <bit>
#include <stdexcept>
#include <string_view>
#include <vector>

#include <fmt/format.h>

#include "compiler/backend/ir/text.h"
#include "support/types.h"

namespace r600cl::backend::ir {
namespace {

struct ValidationError : std::runtime_error {
  using runtime_error::runtime_error;
};

void require(bool holds, const char* problem) {
  if (!holds) throw ValidationError(problem);
}

bool is_element_size(u32 bytes) { return bytes == 1 || bytes == 2 || bytes == 4; }

bool is_comparison(hw::AluOp op) { return hw::info(op).gives_truth() && !hw::info(op).is_double(); }

class Validator {
 public:
  Validator(const Function& function, Level level)
      : function_(function), level_(level), states_(function.value_count, State::Unseen) {}

  void run() {
    require(level_ == Level::Abstract || function_.private_arrays.empty(),
            "a private array has no place");
    require(function_.private_bytes % 16 == 0, "private memory is not made of whole rows");
    for (const auto& [dword, assumed] : function_.assumptions) {
      require(std::has_single_bit(assumed.alignment) && assumed.min <= assumed.max,
              "an assumption cannot hold");
    }
    require(function_.tables.size() <= compiler::kMaxTableBlocks, "there are too many tables");
    for (const auto& [dword, instruction] : function_.uniforms) {
      const auto* alu = instruction.as<Alu>();
      require(alu != nullptr && !hw::info(alu->op).special() &&
                  instruction.operands.size() == hw::info(alu->op).operands &&
                  std::ranges::all_of(instruction.operands,
                                      [](Operand o) { return o.is_literal() || o.is_parameter(); }),
              "the host cannot compute a uniform");
    }
    region(function_.body, nullptr);
  }

 private:
  enum class State : u8 { Unseen, Visible, Gone };

  void define(Value value) {
    require(value.id < states_.size(), "a value lies beyond the function's count");
    require(states_[value.id] == State::Unseen, "a value is defined twice");
    states_[value.id] = State::Visible;
    visible_.push_back(value);
  }

  void close_scope(size_t start) {
    for (; visible_.size() > start; visible_.pop_back()) states_[visible_.back().id] = State::Gone;
  }

  void use(Operand operand, bool may_negate = false, bool may_abs = false) {
    require((may_negate || !operand.neg) && (may_abs || !operand.abs), "a modifier is misplaced");
    if (operand.is_value() &&
        (operand.bits >= states_.size() || states_[operand.bits] != State::Visible)) {
      throw ValidationError(fmt::format("value {} is used where it is not visible", operand.bits));
    }
  }

  void condition(const Condition& test) {
    require(is_comparison(test.compare), "a condition is not a comparison");
    const bool is_float = hw::info(test.compare).source == hw::AluType::Float;
    for (const Operand operand : test.operands) use(operand, is_float, is_float);
  }

  void access(const Access& place) const {
    require(is_element_size(place.element_bytes), "no such element size");
    require(std::has_single_bit(place.alignment) && place.alignment >= place.element_bytes &&
                place.alignment <= 16,
            "no such alignment");
    require(place.space != Space::Private || place.object == kAnyObject ||
                place.object < function_.private_arrays.size(),
            "no such private array");
  }

  // Whether the numbers of operands and results suit the operation.
  bool has_right_shape(const Instruction& instruction) {
    const size_t in = instruction.operands.size();
    const size_t out = instruction.results.size();
    const bool has_data = in >= 2 && in <= 1 + hw::kChannels;  // after an address
    return std::visit(
        Overloaded{
            [&](const Alu& alu) {
              const hw::AluOpInfo& info = hw::info(alu.op);
              require(!info.special() && !info.sets_predicate(), "not a function of its operands");
              require(!alu.clamp || info.result != hw::AluType::Int, "an integer is clamped");
              return in == info.operands && out == 1;
            },
            [&](const WideAlu& alu) {
              require(hw::info(alu.op).is_wide(), "not a wide opcode");
              return in == hw::operand_dwords(alu.op) && out == hw::result_dwords(alu.op);
            },
            [&](const Input& input) {
              const u32 bit = 1 << (static_cast<u32>(input.source) * 3 + input.dimension % 3);
              require(in_first_block_ && input.dimension < 3 && (inputs_ & bit) == 0,
                      "an input is repeated or outside the first block");
              inputs_ |= bit;
              return in == 0 && out == 1;
            },
            [&](const Fetch& fetch) {
              require(is_element_size(fetch.element_bytes), "no such element size");
              return in == 1 && out != 0 && (out != 3 || fetch.element_bytes == 4);
            },
            [&](const Texture&) { return in == 4 && out == 4; },
            [&](const Rat& rat) { return has_data && out == (hw::returns(rat.op) ? 1 : 0); },
            [&](const Lds& lds) {
              return in == hw::operand_count(lds.op) && out == (hw::returns(lds.op) ? 1 : 0);
            },
            [&](const Indexed& indexed) {
              require(indexed.count != 0 && indexed.first + indexed.count <= kMaxIndexedRegisters &&
                          indexed.channel < hw::kChannels,
                      "no such indexed register");
              return in != 0 && in + out == 2;
            },
            [&](const Load& load) {
              access(load.access);
              return in == 1 && out != 0;
            },
            [&](const Store& store) {
              access(store.access);
              require(store.access.space != Space::Arguments, "arguments are written");
              return has_data && out == 0;
            },
            [&](const Clock&) { return in == 1 && out == 1; },
            [&](const Divide&) { return in == 2 && out == 1; },
            [&](const Atomic& atomic) {
              access(atomic.access);
              require(atomic.access.space == Space::Global || atomic.access.space == Space::Local,
                      "an atomic is neither global nor local");
              return in == (atomic.op == AtomicOp::CompareExchange ? 3 : 2) && out <= 1;
            },
            [&](const auto&) { return in == 0 && out == 0; },
        },
        instruction.operation);
  }

  void check(const Instruction& instruction) {
    require(level_ == Level::Abstract || !is_abstract(instruction), "it is abstract");
    require(has_right_shape(instruction), "the number of operands or results is wrong");
    std::optional<hw::AluOp> op;
    if (const auto* alu = instruction.as<Alu>()) op = alu->op;
    if (const auto* alu = instruction.as<WideAlu>()) op = alu->op;
    for (u32 i = 0; i < instruction.operands.size(); ++i) {
      const bool has_sign = op && hw::holds_sign(*op, i);
      use(instruction.operands[i], has_sign, has_sign && hw::info(*op).operands < 3);
    }
    for (const Value result : instruction.results) define(result);
  }

  void check(const Block& block) {
    for (const Instruction& instruction : block.instructions) {
      try {
        check(instruction);
      } catch (const ValidationError& error) {
        throw ValidationError(fmt::format("{}: {}", error.what(), print(instruction)));
      }
    }
  }

  void check(const If& branch) {
    condition(branch.condition);
    const size_t scope = visible_.size();
    region(branch.then_region, nullptr);
    for (const If::Phi& phi : branch.phis) use(phi.then_value);
    close_scope(scope);
    region(branch.else_region, nullptr);
    for (const If::Phi& phi : branch.phis) use(phi.else_value);
    close_scope(scope);
    for (const If::Phi& phi : branch.phis) define(phi.result);
  }

  void check(const Loop& loop) {
    for (const Loop::Phi& phi : loop.phis) use(phi.initial);
    const size_t scope = visible_.size();
    for (const Loop::Phi& phi : loop.phis) define(phi.result);
    region(loop.body, &loop);
    for (const Loop::Phi& phi : loop.phis) use(phi.next);
    close_scope(scope);
    for (const Value result : loop.results) define(result);
  }

  void check(const Break& exit, const Loop* loop) {
    require(loop != nullptr, "a break does not stand directly in a loop");
    require(exit.values.size() == loop->results.size(),
            "a break does not match its loop's results");
    condition(exit.condition);
    for (const Operand operand : exit.values) use(operand);
  }

  void region(const Region& nodes, const Loop* loop) {
    for (const Node& node : nodes) {
      in_first_block_ = &node == function_.body.data();
      std::visit(Overloaded{[&](const Break& exit) { check(exit, loop); },
                            [&](const auto& part) { check(part); }},
                 node);
    }
  }

  const Function& function_;
  Level level_;
  std::vector<State> states_;
  std::vector<Value> visible_;
  bool in_first_block_ = false;
  u32 inputs_ = 0;
};

}  // namespace

std::optional<std::string> validate(const Function& function, Level level) {
  try {
    Validator(function, level).run();
  } catch (const ValidationError& error) {
    return error.what();
  }
  return std::nullopt;
}

}  // namespace r600cl::backend::ir
