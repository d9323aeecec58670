// The places at which a work-item can be suspended, and the values that are live around them.
//
// A checkpoint is a vote, or the back edge of a long loop without barriers. They are numbered from
// 1 in program order, a loop's own before those inside it.
#pragma once

#include <set>
#include <unordered_map>

#include "compiler/backend/ir/function.h"
#include "support/types.h"

namespace r600cl::backend {

using LiveSet = std::set<u32>;

class Checkpoints {
 public:
  // Of a node that is a checkpoint or holds any.
  struct Span {
    u32 own = 0;  // or none
    u32 first = 0;
    u32 last = 0;
    u32 last_of_then = 0;  // of an if: no later one lies in its first arm
  };

  // Gives each vote a block of its own. The nodes must then stay where they are.
  explicit Checkpoints(ir::Region& body);

  const Span* find(const ir::Node& node) const;
  bool any_in(const ir::Region& region) const;

  // These are known for a node with a span, and for the regions and breaks directly in one. The
  // first values of a loop's phis count only at its entry.
  const LiveSet& live_before(const ir::Node& node) const { return before_.at(&node); }
  const LiveSet& live_at_end(const ir::Region& region) const { return at_end_.at(&region); }

 private:
  void number(ir::Region& region);
  LiveSet find_live(const ir::Region& region, LiveSet live, const LiveSet& after_loop);
  void step_over(const ir::If& branch, LiveSet& live);
  void step_over(const ir::Loop& loop, LiveSet& live);

  u32 count_ = 0;
  std::unordered_map<const ir::Node*, Span> spans_;
  std::unordered_map<const ir::Node*, LiveSet> before_;
  std::unordered_map<const ir::Region*, LiveSet> at_end_;
};

// The barrier, if the node is the block of a vote.
const ir::Barrier* vote_of(const ir::Node& node);

}  // namespace r600cl::backend
