// Structurisation: turns a reducible control-flow graph into a tree of ifs and loops, without
// copying a block.
//
//   A: br c, B, C        A
//   B: br C         =>   if (c) B
//   C: ...               C
//
// Blocks are emitted in the order of the dominator tree, each loop as one node of the graph around
// it. At every point there is a set of pending edges: the blocks that work-items are waiting to
// enter, each with a flag that says which work-items, and with what its phis will take. Exactly one
// flag is true in each work-item. A block is emitted bare if its edge is the only one, and
// otherwise in an if on its flag; the edges that leave the if join the others through its phis. So
// plain if-else and loops come out as they were written, and only jumps across them cost flags.
#include <map>

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/backend/error.h"
#include "compiler/backend/import/import.h"
#include "compiler/backend/import/loop_exits.h"
#include "compiler/backend/import/translator.h"

namespace r600cl::backend {
namespace {

using ir::Operand;

// A block's place in reverse post-order.
using Position = u32;
constexpr Position kEnd = ~Position{0};

struct Edge {
  Operand taken = ir::kTrue;
  std::vector<Operand> inputs;
};
using Edges = std::map<Position, Edge>;

class Structurer {
 public:
  Structurer(llvm::Function& kernel, ir::Function& function)
      : function_(function),
        dominators_(kernel),
        loops_(dominators_),
        library_(llvm::Triple(kernel.getParent()->getTargetTriple())),
        library_info_(library_),
        assumptions_(kernel),
        evolution_(kernel, library_info_, assumptions_, dominators_, loops_) {
    for (llvm::Loop* loop : loops_)
      llvm::formLCSSARecursively(*loop, dominators_, &loops_, nullptr);
    for (const llvm::Loop* loop : loops_.getLoopsInPreorder()) order_exit_test(*loop, evolution_);
    translator_.emplace(kernel, function);
    for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&kernel)) {
      positions_[block] = blocks_.size();
      blocks_.push_back(block);
    }
    find_followers();
  }

  void run() { emit(0, {}, function_.body, nullptr, nullptr); }

 private:
  // The breaks of the loop being emitted, by their place in its body.
  using Exits = std::vector<std::pair<size_t, Edges>>;

  // A node's followers are those that it immediately dominates, among the nodes of one loop.
  void find_followers() {
    after_block_.resize(blocks_.size());
    after_loop_.resize(blocks_.size());
    for (Position position = blocks_.size() - 1; position > 0; --position) {
      const llvm::BasicBlock* block = blocks_[position];
      const llvm::Loop* around = loops_.getLoopFor(block);
      if (loops_.isLoopHeader(block)) around = around->getParentLoop();
      const llvm::BasicBlock* dominator = dominators_[block]->getIDom()->getBlock();
      const llvm::Loop* inner = loops_.getLoopFor(dominator);
      if (inner == around) {
        after_block_[positions_[dominator]].push_back(position);
        continue;
      }
      while (inner->getParentLoop() != around) inner = inner->getParentLoop();
      after_loop_[positions_[inner->getHeader()]].push_back(position);
    }
  }

  // Emits a node of `loop` and all that it dominates there. `exits` is given where `region` is the
  // loop's own body.
  Edges emit(Position start, const std::vector<Operand>& inputs, ir::Region& region,
             const llvm::Loop* loop, Exits* exits) {
    Edges pending;
    std::vector<Position> waiting;  // the next one last
    const auto emit_bare = [&](Position node, const std::vector<Operand>& values) {
      const llvm::Loop* own = loops_.getLoopFor(blocks_[node]);
      pending = own == loop ? emit_block(node, values, region) : emit_loop(*own, values, region);
      llvm::append_range(waiting, (own == loop ? after_block_ : after_loop_)[node]);
    };
    emit_bare(start, inputs);
    while (true) {
      if (exits != nullptr) break_out(pending, region, *loop, *exits);
      if (waiting.empty()) return pending;
      const Position node = waiting.back();
      waiting.pop_back();
      auto entry = pending.extract(node);
      if (entry.empty()) throw InternalError("the control flow is not reducible");
      if (pending.empty()) {
        emit_bare(node, entry.mapped().inputs);
        continue;
      }
      ir::If branch{.condition = ir::where_set(entry.mapped().taken), .origin = function_.origin};
      Edges from_then = emit(node, entry.mapped().inputs, branch.then_region, loop, nullptr);
      if (pending.size() == 1 && !waiting.empty() && pending.contains(waiting.back()) &&
          !from_then.contains(waiting.back())) {
        const Position other = waiting.back();
        waiting.pop_back();
        pending = emit(other, pending[other].inputs, branch.else_region, loop, nullptr);
        join(branch, from_then, pending, true);
      } else {
        join(branch, from_then, pending, false);
      }
      region.emplace_back(std::move(branch));
    }
  }

  // Adds the edges out of an if's first arm to `pending`. Those already there come out of its
  // second arm, or else were pending before it, and are then still visible.
  void join(ir::If& branch, const Edges& from_then, Edges& pending, bool from_else) {
    const auto phi = [&](Operand then_value, Operand else_value) -> Operand {
      if (then_value == else_value) return then_value;
      return branch.phis.emplace_back(ir::If::Phi{function_.new_value(), then_value, else_value})
          .result;
    };
    const bool is_sole = pending.size() == 1;
    if (from_else) {
      for (auto& [target, edge] : pending) {
        if (from_then.contains(target)) continue;
        edge.taken = phi(ir::kFalse, is_sole ? ir::kTrue : edge.taken);
        for (Operand& input : edge.inputs) input = phi(ir::kUndefined, input);
      }
    }
    for (const auto& [target, edge] : from_then) {
      const auto [entry, is_new] =
          pending.try_emplace(target, Edge{ir::kFalse, std::vector<Operand>(edge.inputs.size())});
      Edge& joined = entry->second;
      joined.taken = phi(from_then.size() == 1 ? ir::kTrue : edge.taken,
                         is_sole && !is_new ? ir::kTrue : joined.taken);
      for (auto [mine, other] : llvm::zip(edge.inputs, joined.inputs)) other = phi(mine, other);
    }
  }

  Edges emit_block(Position node, const std::vector<Operand>& inputs, ir::Region& region) {
    const llvm::BasicBlock& block = *blocks_[node];
    translator_->bind_phis(block, inputs);
    translator_->translate(block, region);
    if (llvm::succ_empty(&block)) return {{kEnd, {}}};
    const auto* jump = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (jump == nullptr) throw InternalError("a switch reached the back end");
    Edges edges;
    for (const llvm::BasicBlock* target : llvm::successors(&block)) {
      edges[positions_[target]].inputs = translator_->phi_inputs(block, *target);
    }
    if (edges.size() == 2) {
      const Operand test = translator_->word(jump->getCondition());
      edges[positions_[jump->getSuccessor(0)]].taken = test;
      edges[positions_[jump->getSuccessor(1)]].taken = ir::Builder(function_, region).bit_not(test);
    }
    return edges;
  }

  // One break serves all the pending edges that leave the loop.
  void break_out(Edges& pending, ir::Region& body, const llvm::Loop& loop, Exits& exits) {
    Edges leaving;
    for (auto edge = pending.begin(); edge != pending.end();) {
      const bool leaves = edge->first == kEnd || !loop.contains(blocks_[edge->first]);
      const auto here = edge++;
      if (leaves) leaving.insert(pending.extract(here));
    }
    if (leaving.empty()) return;
    ir::Condition condition = ir::where_clear(pending.begin()->second.taken);
    if (pending.size() > 1 || leaving.size() == 1) {
      Operand any = ir::kFalse;
      for (const auto& [_, edge] : leaving)
        any = ir::Builder(function_, body).bit_or(any, edge.taken);
      condition = ir::where_set(any);
    }
    if (leaving.size() == 1) leaving.begin()->second.taken = ir::kTrue;
    exits.emplace_back(body.size(), std::move(leaving));
    body.emplace_back(ir::Break{.condition = condition, .origin = function_.origin});
  }

  Edges emit_loop(const llvm::Loop& source, const std::vector<Operand>& inputs,
                  ir::Region& region) {
    ir::Loop loop{.max_trips = evolution_.getSmallConstantMaxTripCount(&source)};
    std::vector<Operand> carried;
    for (const Operand initial : inputs) {
      carried.emplace_back(
          loop.phis.emplace_back(ir::Loop::Phi{function_.new_value(), initial, {}}).result);
    }
    const Position header = positions_[source.getHeader()];
    Exits exits;
    const Edges repeats = emit(header, carried, loop.body, &source, &exits);
    for (auto [phi, next] : llvm::zip(loop.phis, repeats.at(header).inputs)) phi.next = next;

    Edges leaving;
    for (const auto& [_, edges] : exits) leaving.insert(edges.begin(), edges.end());
    for (auto& [target, result] : leaving) {
      for (const auto& [place, edges] : exits) {
        std::vector<Operand>& values = std::get<ir::Break>(loop.body[place]).values;
        const auto found = edges.find(target);
        const Edge edge = found != edges.end()
                              ? found->second
                              : Edge{ir::kFalse, std::vector<Operand>(result.inputs.size())};
        values.push_back(edge.taken);
        llvm::append_range(values, edge.inputs);
      }
      result.taken = loop.results.emplace_back(function_.new_value());
      for (Operand& input : result.inputs) input = loop.results.emplace_back(function_.new_value());
    }
    region.emplace_back(std::move(loop));
    return leaving;
  }

  ir::Function& function_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::TargetLibraryInfoImpl library_;
  llvm::TargetLibraryInfo library_info_;
  llvm::AssumptionCache assumptions_;
  llvm::ScalarEvolution evolution_;
  std::optional<Translator> translator_;
  std::vector<const llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, Position> positions_;
  std::vector<std::vector<Position>> after_block_;  // latest first
  std::vector<std::vector<Position>> after_loop_;   // by header
};

}  // namespace

ir::Function import_kernel(llvm::Function& kernel) {
  llvm::removeUnreachableBlocks(kernel);
  ir::Function function{.name = kernel.getName().str()};
  Structurer(kernel, function).run();
  return function;
}

}  // namespace r600cl::backend
