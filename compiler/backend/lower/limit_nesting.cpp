// Control-flow flattening (stages.h) of the ifs and loops that would outgrow the hardware's stack.
//
//   if (a) {          next = a ? 1 : 3
//     if (b) X   =>   if (next == 1) next = b ? 2 : 3
//   }                 if (next == 2) X
//
// Lanes must reach a barrier together. They do so at the next stage after any if, but not after a
// loop that was cut, which they may leave in different iterations. So a loop without a barrier is
// never cut together with one that has one.
#include <algorithm>

#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/lower/stages.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/preempt/passes.h"
#include "hardware/isa/stack.h"

namespace r600cl::backend {
namespace {

u32 size_for(const hw::Chip& chip, u32 loops) {
  return hw::safe_stack_size(chip, hw::Nesting{.loops = loops});
}

// The stack is measured in elements: one for a push, and a row for a loop.
class Stack {
 public:
  explicit Stack(const hw::Chip& chip)
      : row_(hw::kStackElementsPerUnit * (size_for(chip, 1) - size_for(chip, 0))) {}

  // Preemptible code may put an if around a node with a barrier.
  static u32 push(bool has_barrier) { return has_barrier ? 2 : 1; }

  u32 own_need(const ir::Node& node) const {
    return own_need(node, ir::contains<ir::Barrier>(node));
  }
  u32 need(const ir::Node& node) const { return measure(node).need; }

  // What flattening itself can take: stages of ifs, of loops with barriers and of loops without.
  u32 reserve() const { return push(true) + (row_ + 1 + push(true)) + (row_ + push(false)) + 1; }

 private:
  struct Measure {
    u32 need = 0;
    bool has_barrier = false;
  };

  u32 own_need(const ir::Node& node, bool has_barrier) const {
    if (std::holds_alternative<ir::Block>(node)) return 0;
    return push(has_barrier) + (std::holds_alternative<ir::Loop>(node) ? row_ - 1 : 0);
  }

  Measure measure(const ir::Node& node) const {
    if (std::holds_alternative<ir::Block>(node))
      return {.has_barrier = ir::contains<ir::Barrier>(node)};
    Measure all{.need = std::holds_alternative<ir::Loop>(node) ? 1U : 0U};
    ir::for_each_child(node, [&](const ir::Region& child) {
      for (const ir::Node& part : child) {
        const Measure inside = measure(part);
        all = {std::max(all.need, inside.need), all.has_barrier || inside.has_barrier};
      }
    });
    all.need += own_need(node, all.has_barrier);
    return all;
  }

  u32 row_;
};

void flatten(ir::Function& function, const Stack& stack, ir::Node& root, u32 available,
             ir::Region& out) {
  const bool cuts_loops = std::holds_alternative<ir::Loop>(root);
  const bool has_barrier = ir::contains<ir::Barrier>(root);
  const u32 in_stage =
      available - stack.own_need(root) - (cuts_loops ? Stack::push(has_barrier) : 0);
  cut_into_stages(function, root, out, [&](ir::Node& node, ir::Region& stage) {
    if (stack.need(node) <= in_stage) {
      ir::append(stage, std::move(node));
    } else if (std::holds_alternative<ir::Loop>(node) &&
               (!cuts_loops || has_barrier != ir::contains<ir::Barrier>(node))) {
      flatten(function, stack, node, in_stage, stage);
    } else {
      return false;
    }
    return true;
  });
}

void limit(ir::Function& function, const Stack& stack, ir::Region& region, u32 available) {
  ir::Region limited;
  for (ir::Node& node : region) {
    if (stack.need(node) > available) {
      if (available < stack.own_need(node) + stack.reserve()) {
        flatten(function, stack, node, available, limited);
        continue;
      }
      const u32 inside = available - stack.own_need(node);
      ir::for_each_child(node, [&](ir::Region& child) { limit(function, stack, child, inside); });
    }
    ir::append(limited, std::move(node));
  }
  region = std::move(limited);
}

}  // namespace

void limit_nesting(ir::Function& function, const hw::Chip& chip, u32 stack_size) {
  const Stack stack(chip);
  const size_t arrays = function.private_arrays.size();
  const u32 elements = hw::kStackElementsPerUnit * (stack_size - size_for(chip, 0));
  limit(function, stack, function.body,
        std::max(elements, stack.reserve() + kPreemptionPushes) - kPreemptionPushes);
  if (function.private_arrays.size() != arrays) promote_arrays(function, arrays);
}

}  // namespace r600cl::backend
