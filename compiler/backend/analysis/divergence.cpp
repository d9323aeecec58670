// Divergence starts at local ids and at memory that the dispatch can write. It spreads to whatever
// is computed from them, and to the results of ifs and loops that they control.
//
// Local memory is no source where it is read between two barriers with no write between them, which
// is how a work-group broadcasts a value: up to the first divergent barrier, all read it in that
// interval.
#include "compiler/backend/analysis/divergence.h"

#include <algorithm>

#include "compiler/backend/ir/walk.h"

namespace r600cl::backend {
namespace {

class Divergence {
 public:
  explicit Divergence(const ir::Function& function) : is_divergent_(function.value_count) {
    do {
      has_grown_ = false;
      spread(function.body);
    } while (has_grown_);
  }

  // Whether work-items may part ways in this if or loop.
  bool parts(const ir::Node& node) const {
    if (const auto* branch = std::get_if<ir::If>(&node)) return any(branch->condition.operands);
    const auto* loop = std::get_if<ir::Loop>(&node);
    return loop != nullptr && std::ranges::any_of(loop->body, [&](const ir::Node& part) {
             const auto* exit = std::get_if<ir::Break>(&part);
             return exit != nullptr && any(exit->condition.operands);
           });
  }

 private:
  bool differs(ir::Operand operand) const {
    return operand.is_value() && is_divergent_[operand.bits];
  }

  template <typename Operands>
  bool any(const Operands& operands) const {
    return std::ranges::any_of(operands, [&](ir::Operand operand) { return differs(operand); });
  }

  void mark(ir::Value value, bool is_divergent) {
    if (!is_divergent || is_divergent_[value.id]) return;
    is_divergent_[value.id] = true;
    has_grown_ = true;
  }

  static bool is_source(const ir::Instruction& instruction) {
    const auto* input = instruction.as<ir::Input>();
    return input != nullptr ? input->source == ir::Input::Source::LocalId
                            : ir::effects_of(instruction).any();
  }

  void spread(const ir::Block& block) {
    const auto writes_local = [](const ir::Instruction& instruction) {
      return ir::effects_of(instruction).local == ir::Effect::Writes;
    };
    const auto end = block.instructions.end();
    bool is_local_memory_constant = false;
    for (auto at = block.instructions.begin(); at != end; ++at) {
      if (writes_local(*at)) {
        const auto next = std::find_if(at + 1, end, writes_local);
        is_local_memory_constant = at->is<ir::Barrier>() && next != end && next->is<ir::Barrier>();
      }
      const bool is_broadcast = is_local_memory_constant && at->is<ir::Lds>();
      for (const ir::Value result : at->results)
        mark(result, (is_source(*at) && !is_broadcast) || any(at->operands));
    }
  }

  void spread(const ir::Region& region) {
    for (const ir::Node& node : region) {
      if (const auto* block = std::get_if<ir::Block>(&node)) {
        spread(*block);
      } else if (const auto* branch = std::get_if<ir::If>(&node)) {
        spread(branch->then_region);
        spread(branch->else_region);
        for (const ir::If::Phi& phi : branch->phis)
          mark(phi.result, parts(node) || differs(phi.then_value) || differs(phi.else_value));
      } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        for (const ir::Loop::Phi& phi : loop->phis)
          mark(phi.result, differs(phi.initial) || differs(phi.next));
        spread(loop->body);
        spread_to_results(*loop, parts(node));
      }
    }
  }

  void spread_to_results(const ir::Loop& loop, bool ends_apart) {
    for (const ir::Node& part : loop.body) {
      const auto* exit = std::get_if<ir::Break>(&part);
      for (size_t i = 0; exit != nullptr && i < loop.results.size(); ++i)
        mark(loop.results[i], ends_apart || differs(exit->values[i]));
    }
  }

  std::vector<bool> is_divergent_;
  bool has_grown_ = false;
};

const ir::Node* first_in(const ir::Region& region, const Divergence& divergence) {
  for (const ir::Node& node : region) {
    const ir::Node* found = nullptr;
    if (divergence.parts(node)) {
      if (ir::contains<ir::Barrier>(node)) return &node;
      continue;
    }
    ir::for_each_child(node, [&](const ir::Region& child) {
      if (found == nullptr) found = first_in(child, divergence);
    });
    if (found != nullptr) return std::holds_alternative<ir::Loop>(node) ? &node : found;
  }
  return nullptr;
}

}  // namespace

const ir::Node* first_divergent_barrier(const ir::Function& function) {
  if (!ir::contains<ir::Barrier>(function.body)) return nullptr;
  return first_in(function.body, Divergence(function));
}

}  // namespace r600cl::backend
