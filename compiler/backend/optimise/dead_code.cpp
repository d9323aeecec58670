// Aggressive dead code elimination, by mark and sweep: removes what no effect depends on, even a
// cycle of phis.
//
//   loop (i, sum) { sum += i; store(i) }   =>   loop (i) { store(i) }
//
// A value needs its operands and the if or loop around it, which in turn needs its conditions and
// what is around it. Writes are needed, and so is a loop that is not known to end.
#include <algorithm>

#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

using ir::Operand;

class Sweeper {
 public:
  explicit Sweeper(ir::Function& function)
      : function_(function), root_(function.value_count), first_need_(root_ + 1, kNone) {}

  void run() {
    link(function_.body, root_, nullptr);
    mark();
    next_control_ = root_ + 1;
    sweep(function_.body, nullptr);
    renumber();
  }

 private:
  // The vertices are the values, then the root, then the ifs and loops in program order.
  using Vertex = u32;
  static constexpr u32 kNone = ~u32{0};
  struct Need {
    Vertex needed;
    u32 next;
  };

  void need(Vertex vertex, Vertex needed) {
    needs_.push_back({needed, first_need_[vertex]});
    first_need_[vertex] = static_cast<u32>(needs_.size() - 1);
  }
  void use(Vertex vertex, Operand operand) {
    if (operand.is_value()) need(vertex, operand.bits);
  }
  Vertex new_control(Vertex around) {
    first_need_.push_back(kNone);
    const auto control = static_cast<Vertex>(first_need_.size() - 1);
    need(control, around);
    return control;
  }

  void link(const ir::Instruction& instruction, Vertex around) {
    const auto link_to = [&](Vertex vertex) {
      need(vertex, around);
      for (const Operand operand : instruction.operands) use(vertex, operand);
    };
    if (ir::effects_of(instruction).writes()) return link_to(root_);
    for (const ir::Value result : instruction.results) link_to(result.id);
  }

  void link(const ir::Region& region, Vertex around, const ir::Loop* parent) {
    for (const ir::Node& node : region) {
      if (const auto* block = std::get_if<ir::Block>(&node)) {
        for (const ir::Instruction& instruction : block->instructions) link(instruction, around);
      } else if (const auto* exit = std::get_if<ir::Break>(&node)) {
        for (const Operand operand : exit->condition.operands) use(around, operand);
        for (size_t i = 0; i < exit->values.size(); ++i)
          use(parent->results[i].id, exit->values[i]);
      } else {
        const Vertex control = new_control(around);
        ir::for_each_own_result(node, [&](ir::Value result) { need(result.id, control); });
        const auto* loop = std::get_if<ir::Loop>(&node);
        if (loop != nullptr) {
          link(*loop, control);
        } else {
          link(std::get<ir::If>(node), control);
        }
        ir::for_each_child(node, [&](const ir::Region& child) { link(child, control, loop); });
      }
    }
  }

  void link(const ir::If& branch, Vertex control) {
    for (const Operand operand : branch.condition.operands) use(control, operand);
    for (const ir::If::Phi& phi : branch.phis) {
      use(phi.result.id, phi.then_value);
      use(phi.result.id, phi.else_value);
    }
  }

  void link(const ir::Loop& loop, Vertex control) {
    if (loop.max_trips == 0) need(root_, control);
    for (const ir::Loop::Phi& phi : loop.phis) {
      use(phi.result.id, phi.initial);
      use(phi.result.id, phi.next);
    }
  }

  void mark() {
    is_needed_.resize(first_need_.size());
    is_needed_[root_] = true;
    for (std::vector<Vertex> waiting{root_}; !waiting.empty();) {
      const Vertex vertex = waiting.back();
      waiting.pop_back();
      for (u32 i = first_need_[vertex]; i != kNone; i = needs_[i].next) {
        if (is_needed_[needs_[i].needed]) continue;
        is_needed_[needs_[i].needed] = true;
        waiting.push_back(needs_[i].needed);
      }
    }
  }

  bool is_dead(ir::Value value) const { return !is_needed_[value.id]; }

  void sweep(ir::Block& block) const {
    const auto is_unused = [&](const ir::Instruction& instruction) {
      return std::ranges::all_of(instruction.results, [&](ir::Value v) { return is_dead(v); });
    };
    std::erase_if(block.instructions, [&](const ir::Instruction& instruction) {
      return is_unused(instruction) && !ir::effects_of(instruction).writes();
    });
    for (ir::Instruction& instruction : block.instructions) {
      if (instruction.is<ir::Atomic>() && is_unused(instruction)) instruction.results.clear();
    }
  }

  void sweep(ir::Region& region, const ir::Loop* parent) {
    const auto is_dead_phi = [&](const auto& phi) { return is_dead(phi.result); };
    ir::Region kept;
    for (ir::Node& node : region) {
      bool keeps = true;
      if (auto* block = std::get_if<ir::Block>(&node)) {
        sweep(*block);
      } else if (auto* exit = std::get_if<ir::Break>(&node)) {
        const std::vector<Operand> values = std::exchange(exit->values, {});
        for (size_t i = 0; i < values.size(); ++i) {
          if (!is_dead(parent->results[i])) exit->values.push_back(values[i]);
        }
      } else {
        keeps = is_needed_[next_control_++];
        auto* loop = std::get_if<ir::Loop>(&node);
        ir::for_each_child(node, [&](ir::Region& child) { sweep(child, loop); });
        if (loop != nullptr) {
          std::erase_if(loop->phis, is_dead_phi);
          std::erase_if(loop->results, [&](ir::Value value) { return is_dead(value); });
        } else {
          std::erase_if(std::get<ir::If>(node).phis, is_dead_phi);
        }
      }
      if (keeps) ir::append(kept, std::move(node));
    }
    region = std::move(kept);
  }

  void renumber() {
    std::vector<u32> numbers(function_.value_count);
    function_.value_count = 0;
    ir::for_each_node(function_.body, [&](ir::Node& node) {
      ir::for_each_own_result(node, [&](ir::Value& result) {
        result.id = numbers[result.id] = function_.value_count++;
      });
    });
    ir::for_each_operand(function_.body, [&](Operand& operand) {
      if (operand.is_value()) operand.bits = numbers[operand.bits];
    });
  }

  ir::Function& function_;
  Vertex root_;
  Vertex next_control_ = 0;
  std::vector<u32> first_need_;  // by vertex: the head of its list in needs_
  std::vector<Need> needs_;
  std::vector<bool> is_needed_;
};

}  // namespace

void remove_dead_code(ir::Function& function) { Sweeper(function).run(); }

}  // namespace r600cl::backend
