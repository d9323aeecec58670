// Both ask the optimiser: they give the ids a narrower range, simplify, and look at what is left.
#include "compiler/backend/tune/layout/regions.h"

#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;

// A margin of the interior takes at most one part in this many of its axis.
constexpr u32 kMarginShare = 8;

enum class Side : u8 { Low, High };

ir::Function simplified_within(const BoundKernel& kernel, const Box& box) {
  ir::Function function = kernel.within(box);
  simplify(function);
  remove_dead_code(function);
  return function;
}

size_t count_decisions(const ir::Function& function) {
  size_t count = 0;
  ir::for_each_node(function.body, [&](const ir::Node& node) {
    if (!std::holds_alternative<ir::Block>(node)) ++count;
  });
  ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
    const hw::AluOp op = expression_of(instruction).op;
    if (is_comparison(op) || op == CndEInt || op == MinInt || op == MaxInt || op == MinUint ||
        op == MaxUint)
      ++count;
  });
  return count;
}

Box without_margin(Box box, u32 axis, Side side, u32 width) {
  if (side == Side::Low) box.first[axis] += width;
  box.count[axis] -= width;
  return box;
}

Box margin_of(const Box& box, u32 axis, Side side, u32 width) {
  return without_margin(box, axis, side == Side::Low ? Side::High : Side::Low,
                        box.count[axis] - width);
}

// The least width at which `holds` does, or `most`. Margins are usually thin.
template <typename Predicate>
u32 least_width(u32 most, const Predicate& holds) {
  u32 low = 0;
  u32 high = 0;
  while (high < most && !holds(high)) {
    low = high + 1;
    high = std::min<u64>(std::max<u64>(u64{high} * 2, 1), most);
  }
  while (low < high) {
    const u32 middle = low + (high - low) / 2;
    if (holds(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return high;
}

}  // namespace

Box active_region(const BoundKernel& kernel) {
  Box box = kernel.groups;
  for (u32 axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::High, Side::Low}) {
      // Each width that this passes over has been seen to be idle.
      const u32 idle = least_width(box.count[axis] - 1, [&](u32 width) {
        return !simplified_within(kernel, margin_of(box, axis, side, width + 1)).body.empty();
      });
      box = without_margin(box, axis, side, idle);
    }
  }
  return box;
}

Box interior_region(const BoundKernel& kernel) {
  const auto widest = [&](u32 axis) {
    const u32 count = kernel.groups.count[axis];
    return count < 4 ? 0 : divide_up(count, kMarginShare);
  };
  const auto decisions = [&](const Box& box) {
    return count_decisions(simplified_within(kernel, box));
  };
  Box box = kernel.groups;
  for (u32 axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::High, Side::Low})
      box = without_margin(box, axis, side, widest(axis));
  }
  const size_t fewest = decisions(box);
  if (decisions(kernel.groups) <= fewest) return kernel.groups;

  for (u32 axis = 0; axis < 3; ++axis) {
    for (const Side side : {Side::High, Side::Low}) {
      const Box grown = without_margin(box, axis, side, -widest(axis));
      box = without_margin(grown, axis, side, least_width(widest(axis), [&](u32 width) {
                             return decisions(without_margin(grown, axis, side, width)) <= fewest;
                           }));
    }
  }
  return box;
}

}  // namespace r600cl::backend::tune
