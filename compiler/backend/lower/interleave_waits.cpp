// SIMT deadlock elimination, after ElTantawy and Aamodt, "MIMD Synchronization on SIMT
// Architectures" (MICRO 2016): lets the work-items of one wavefront wait for each other.
//
// A lane that leaves a loop stands still until the whole wavefront has left. So the holder of a
// lock would never reach its release. The cure is to move the back edge of each busy wait beyond
// the writes that can end it:
//
//   loop { break if acquired }          loop {
//   work; release                =>       if (trying) { if (acquired) trying = false }
//                                         if (not trying) { work; release; done }
//                                         break if done
//                                       }
//
// Everything from the first wait to the last such write is cut into stages (lower/stages.h), so
// each work-item still runs its own instructions in their order. No valid program waits for a write
// that follows a barrier, so each part of the kernel between its outermost barriers is taken alone.
#include <algorithm>
#include <unordered_map>

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/ir/builder.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"
#include "compiler/backend/lower/stages.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {
namespace {

bool is_barrier(const ir::Node& node) {
  return std::holds_alternative<ir::Block>(node) && ir::contains<ir::Barrier>(node);
}

struct Waits {
  bool polls = false;     // somewhere in the node
  bool has_wait = false;  // or is one
};

// Calls visit(node) for each busy wait in the node, inner ones first. A loop with a barrier on each
// trip keeps its lanes together, and so is none.
template <typename Visit>
Waits find_waits(const ir::Node& node, const Visit& visit) {
  if (const auto* block = std::get_if<ir::Block>(&node))
    return {.polls = std::ranges::any_of(block->instructions, ir::is_poll)};
  Waits found;
  ir::for_each_child(node, [&](const ir::Region& child) {
    for (const ir::Node& part : child) {
      const Waits inner = find_waits(part, visit);
      found.polls |= inner.polls;
      found.has_wait |= inner.has_wait;
    }
  });
  const auto* loop = std::get_if<ir::Loop>(&node);
  if (loop != nullptr && found.polls && std::ranges::none_of(loop->body, is_barrier)) {
    visit(node);
    found.has_wait = true;
  }
  return found;
}

bool has_wait(const ir::Node& node) {
  return find_waits(node, [](const ir::Node&) {}).has_wait;
}

template <typename Visit>
void for_each_wait(const ir::Region& region, const Visit& visit) {
  for (const ir::Node& node : region) find_waits(node, visit);
}

class Interleaver {
 public:
  explicit Interleaver(ir::Function& function) : function_(function) {
    for_each_wait(function.body, [&](const ir::Node& node) {
      ir::for_each_instruction(std::get<ir::Loop>(node).body, [&](const ir::Instruction& read) {
        const ir::Access* access = ir::access_of(read);
        if (access != nullptr && !read.results.empty() &&
            (access->is_volatile || read.is<ir::Atomic>()) &&
            std::ranges::count(polled_, *access) == 0) {
          polled_.push_back(*access);
        }
      });
    });
  }

  void run(ir::Region& region) {
    if (!std::ranges::any_of(region, has_wait)) return;
    ir::split_blocks(region, &ir::Instruction::is<ir::Barrier>, [&](const ir::Instruction& last) {
      return last.is<ir::Barrier>() || may_release(last);
    });
    ir::Region result;
    ir::Region phase;  // since the last barrier
    for (ir::Node& node : region) {
      if (!is_barrier(node)) {
        phase.push_back(std::move(node));
        continue;
      }
      interleave(std::exchange(phase, {}), result);
      ir::append(result, std::move(node));
    }
    interleave(std::move(phase), result);
    region = std::move(result);
  }

 private:
  bool may_release(const ir::Instruction& instruction) const {
    const ir::Access* access = ir::access_of(instruction);
    return access != nullptr && !instruction.is<ir::Load>() &&
           std::ranges::any_of(polled_, [&](const ir::Access& polled) {
             return may_share_object(polled, *access);
           });
  }

  size_t releases_in(const ir::Node& node) const {
    return ir::count_instructions(node, [&](const ir::Instruction& i) { return may_release(i); });
  }

  void interleave(ir::Region phase, ir::Region& out) {
    const auto first = std::ranges::find_if(phase, has_wait);
    auto end = phase.end();
    while (end != first && releases_in(end[-1]) == 0) --end;
    ir::Region range(std::make_move_iterator(first), std::make_move_iterator(end));
    for (ir::Node& node : std::span(phase.begin(), first)) ir::append(out, std::move(node));
    if (can_starve(range)) {
      cut(std::move(range), out);
    } else {
      ir::append(out, std::move(range));
    }
    for (ir::Node& node : std::span(end, phase.end())) ir::append(out, std::move(node));
  }

  // A wait that holds all the releases itself already gives each lane its turn, unless a lane must
  // leave it and enter it again to release.
  bool can_starve(const ir::Region& range) const {
    size_t releases = 0;
    for (const ir::Node& node : range) releases += releases_in(node);
    bool found = false;
    for_each_wait(range, [&](const ir::Node& wait) {
      found = found || releases_in(wait) < releases ||
              std::ranges::any_of(std::get<ir::Loop>(wait).body, has_wait);
    });
    return found;
  }

  // As a loop of one iteration, whose results are all that the range defines.
  void cut(ir::Region range, ir::Region& out) {
    ir::Loop whole;
    ir::Break end{.condition = ir::kAlways};
    std::unordered_map<u32, ir::Value> inner;
    const auto hide = [&](ir::Value& value) {
      whole.results.push_back(value);
      value = inner[value.id] = function_.new_value();
      end.values.emplace_back(value);
    };
    for (ir::Node& node : range) {
      if (auto* loop = std::get_if<ir::Loop>(&node)) {
        std::ranges::for_each(loop->results, hide);
      } else {
        ir::for_each_own_result(node, hide);
      }
    }
    ir::for_each_operand(range, [&](ir::Operand& operand) {
      if (operand.is_value() && inner.contains(operand.bits)) operand.bits = inner[operand.bits].id;
    });
    whole.body = std::move(range);
    whole.body.emplace_back(std::move(end));
    ir::Node root(std::move(whole));
    cut_into_stages(function_, root, out, [](ir::Node& node, ir::Region& stage) {
      if (has_wait(node) || ir::contains<ir::Barrier>(node)) return false;
      ir::append(stage, std::move(node));
      return true;
    });
  }

  ir::Function& function_;
  std::vector<ir::Access> polled_;
};

}  // namespace

void interleave_waits(ir::Function& function) {
  const size_t arrays = function.private_arrays.size();
  Interleaver(function).run(function.body);
  if (function.private_arrays.size() != arrays) promote_arrays(function, arrays);
}

}  // namespace r600cl::backend
