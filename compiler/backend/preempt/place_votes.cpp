// Chooses the barriers at which a work-group agrees to suspend itself.
//
// A work-group that shares local memory or barriers can only be suspended whole. A work-item that
// runs out of time in a loop skips to the next barrier, and there the others learn of it and stop
// too. Such a barrier is a vote. One is added where control would leave the region, or reach nested
// barriers, without one:
//
//   loop { ... }               loop { ... }
//   lds.WRITE %a, %x     =>    lds.WRITE %a, %x
//   barrier                    barrier votes
//
// Adding a barrier is right because the region is the kernel's body or holds a barrier already, so
// a valid program runs it with the whole work-group. A long loop with barriers cannot be left by
// some work-items alone, so it reads the clock at one of its votes.
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/preempt/passes.h"

namespace r600cl::backend {
namespace {

void add_vote(ir::Region& region, bool reads_clock = false) {
  ir::append(region, ir::Block{{{ir::Barrier{.votes = true, .reads_clock = reads_clock}, {}, {}}}});
}

// One that is a vote already costs least.
void read_clock_in_every_iteration(ir::Loop& loop) {
  ir::Barrier* chosen = nullptr;
  for (ir::Node& node : loop.body) {
    auto* block = std::get_if<ir::Block>(&node);
    if (block == nullptr) continue;
    for (ir::Instruction& instruction : block->instructions) {
      auto* barrier = instruction.as<ir::Barrier>();
      if (barrier != nullptr && (chosen == nullptr || !chosen->votes)) chosen = barrier;
    }
  }
  if (chosen == nullptr) return add_vote(loop.body, true);
  *chosen = {.votes = true, .reads_clock = true};
}

void place(ir::Region& region) {
  ir::Region placed;
  bool needs_vote = false;  // some work-items may have stopped, unknown to the others
  for (ir::Node& node : region) {
    if (auto* block = std::get_if<ir::Block>(&node)) {
      for (ir::Instruction& instruction : block->instructions) {
        if (auto* barrier = instruction.as<ir::Barrier>())
          barrier->votes = std::exchange(needs_vote, false);
      }
    } else if (std::holds_alternative<ir::Break>(node) || ir::contains<ir::Barrier>(node)) {
      if (std::exchange(needs_vote, false)) add_vote(placed);
      ir::for_each_child(node, [](ir::Region& child) { place(child); });
      auto* loop = std::get_if<ir::Loop>(&node);
      if (loop != nullptr && !loop->is_short) read_clock_in_every_iteration(*loop);
    } else {
      needs_vote = needs_vote || ir::has_long_loop(node);
    }
    ir::append(placed, std::move(node));
  }
  if (needs_vote) add_vote(placed);
  region = std::move(placed);
}

}  // namespace

void place_votes(ir::Function& function) {
  if (ir::contains<ir::Barrier>(function.body) || ir::contains<ir::Lds>(function.body))
    place(function.body);
}

}  // namespace r600cl::backend
