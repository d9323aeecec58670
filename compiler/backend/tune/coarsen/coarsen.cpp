// Thread coarsening: one lane runs several work-items. Their instructions are interleaved, which
// fills the ALU's slots; what they have in common is done once; and their accesses to neighbouring
// addresses get one base, so that later passes merge them.
//
//   out[i] = in[i] * scale[row]   =>   s = scale[row]
//                                      out[4 * i] = in[4 * i] * s; ...
//                                      out[4 * i + 3] = in[4 * i + 3] * s
//
// Each work-item's own instructions keep their order, and OpenCL promises no other between two
// barriers. Where the work-items may part ways, the first of these that applies is done:
//
//   predication   Code without effects runs for all, and selects keep the results that count.
//   versioning    If all take the usual arm, they go on together.
//   serialising   Those that are known to agree run together, and then the others.
#include "compiler/backend/tune/coarsen/coarsen.h"

#include <map>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"
#include "compiler/backend/optimise/speculation.h"
#include "compiler/backend/tune/coarsen/shared_phis.h"
#include "compiler/backend/tune/coarsen/work_items.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::kTrue;
using ir::Operand;

// A longer predicated arm is skipped if no work-item of the lane needs it.
constexpr size_t kLongestUnguarded = 8;

// Of those that have the same truth value.
std::vector<Members> partition(const Members& members, const OperandList& truths) {
  std::map<Operand, size_t> places;
  std::vector<Members> classes;
  for (size_t i = 0; i < members.size(); ++i) {
    const auto [place, is_new] = places.try_emplace(truths[i], classes.size());
    if (is_new) classes.emplace_back();
    classes[place->second].push_back(members[i]);
  }
  return classes;
}

bool can_predicate(const ir::Node& node) {
  return ir::count_instructions(node, [](const ir::Instruction& instruction) {
           return instruction.is<ir::Load>() ? !can_speculate(instruction)
                                             : ir::effects_of(instruction).any();
         }) == 0;
}

// Whether it is short, and harmless even if no work-item is active.
bool needs_no_guard(const ir::Region& region) {
  return std::ranges::all_of(region, [](const ir::Node& node) {
    const auto* block = std::get_if<ir::Block>(&node);
    return block != nullptr && block->instructions.size() <= kLongestUnguarded &&
           std::ranges::all_of(block->instructions, [](const ir::Instruction& instruction) {
             return !instruction.is<ir::Load>() && can_speculate(instruction);
           });
  });
}

class Coarsener {
 public:
  Coarsener(ir::Function& function, const IndexValues& index_values, Values& values,
            IndexAlgebra& indices, WorkItems& items)
      : function_(function),
        index_values_(index_values),
        values_(values),
        indices_(indices),
        items_(items),
        joins_(function, values, indices) {}

  void run(const ir::Region& body, Operand is_used) {
    joins_.append_if(
        is_used, [&] { return arm(body, {}, items_.all()); }, [] { return OperandList(); });
  }

 private:
  Operand make(hw::AluOp op, Operand a, Operand b = {}) { return indices_.plain().make(op, a, b); }

  void visit(const ir::Node& node, const Members& members) {
    if (const auto* block = std::get_if<ir::Block>(&node)) {
      for (const ir::Instruction& instruction : block->instructions)
        items_.run(instruction, members);
    } else if (std::holds_alternative<ir::If>(node)) {
      visit_if(node, members);
    } else {
      visit_loop(node, members);
    }
  }

  OperandList arm(const ir::Region& region, const OperandList& outputs, const Members& members) {
    for (const ir::Node& node : region) visit(node, members);
    return items_.resolve(outputs, members);
  }

  // ---- Ifs

  struct Arms {
    explicit Arms(const ir::If& of) : regions{&of.else_region, &of.then_region} {
      for (const ir::If::Phi& phi : of.phis) {
        results.emplace_back(phi.result);
        outputs[0].push_back(phi.else_value);
        outputs[1].push_back(phi.then_value);
      }
    }

    // By whether the condition holds.
    std::array<const ir::Region*, 2> regions;
    std::array<OperandList, 2> outputs;
    OperandList results;
  };

  Joins::Arm arm_of(const Arms& arms, bool holds, const Members& members) {
    return [&, holds] { return arm(*arms.regions[holds], arms.outputs[holds], members); };
  }

  void visit_if(const ir::Node& node, const Members& members) {
    const auto& old = std::get<ir::If>(node);
    const Arms arms(old);
    const OperandList truths = items_.truths_of(old.condition, members);
    const std::vector<Members> classes = partition(members, truths);
    const auto serialise = [&] {
      for (const Members& some : classes) {
        const Operand truth = items_.truths_of(old.condition, {some.front()}).front();
        items_.define(arms.results, some,
                      joins_.append_if(truth, arm_of(arms, true, some), arm_of(arms, false, some)));
      }
      return items_.resolve(arms.results, members);
    };
    // One work-item that needs an arm makes it run for all of a lane's, which a loop does not
    // repay.
    const bool loops = has_loop(old.then_region) || has_loop(old.else_region);
    if (classes.size() > 1 && (is_predicated(members) || (!loops && can_predicate(node)))) {
      items_.define(arms.results, members, predicate(arms, truths, members));
    } else if (classes.size() > 1 && std::ranges::none_of(truths, &Operand::is_literal)) {
      // A bounds check usually leads to the longer arm, and a test of data to the shorter.
      const bool usual = (ir::size_of(old.then_region) >= ir::size_of(old.else_region)) ==
                         index_values_.follows_from_ids(old.condition);
      Operand all = kTrue;
      for (const Operand truth : truths)
        all = make(AndInt, all, usual ? truth : make(NotInt, truth));
      items_.define(arms.results, members,
                    joins_.append_if(all, arm_of(arms, usual, members), serialise));
    } else {
      serialise();
    }
  }

  OperandList predicate(const Arms& arms, const OperandList& truths, const Members& members) {
    std::array<OperandList, 2> outputs;
    const size_t count = arms.results.size() * members.size();
    for (const bool holds : {true, false}) {
      Members inside = members;
      for (size_t i = 0; i < members.size(); ++i) {
        inside[i].is_active =
            make(AndInt, members[i].is_active, holds ? truths[i] : make(NotInt, truths[i]));
      }
      const ir::Region& region = *arms.regions[holds];
      const bool is_plain = needs_no_guard(region);
      outputs[holds] =
          joins_.append_if(is_plain ? kTrue : items_.any_active(inside),
                           arm_of(arms, holds, inside), [&] { return OperandList(count); });
    }
    for (size_t i = 0; i < count; ++i)
      outputs[0][i] = indices_.select(truths[i % members.size()], outputs[1][i], outputs[0][i]);
    return outputs[0];
  }

  // ---- Loops

  void visit_loop(const ir::Node& node, const Members& members) {
    const auto& old = std::get<ir::Loop>(node);
    const std::optional<Parting> parting = try_loop(old, members, false);
    if (!parting) return;
    const bool is_ragged = parting->is_by_ids && parting->classes.size() == 2;
    if (is_predicated(members) || (can_predicate(node) && !is_ragged)) {
      try_loop(old, members, true);
    } else {
      for (const Members& some : parting->classes) visit_loop(node, some);
    }
  }

  // At a break.
  struct Parting {
    std::vector<Members> classes;
    bool is_by_ids = false;
  };

  // Appends the loop, unless the members part ways in it. With `predicates` they cannot: it runs
  // until all are done.
  std::optional<Parting> try_loop(const ir::Loop& old, const Members& members, bool predicates) {
    std::vector<SharedPhi> phis;
    for (const ir::Loop::Phi& phi : old.phis) {
      // A work-item that is not active computes what the program never would.
      const bool is_plain = !predicates && !is_predicated(members);
      phis.emplace_back(items_.resolve({phi.initial}, members), index_values_.contains(phi.result),
                        is_plain ? values_.known(phi.result) : Known(), values_, indices_);
    }
    ir::Loop loop;
    for (bool holds = false; !holds;) {
      loop = {.max_trips = old.max_trips};
      const Algebra::Scope scope(indices_.plain(), loop.body);
      for (size_t i = 0; i < phis.size(); ++i)
        items_.define({old.phis[i].result}, members, phis[i].open(function_, loop, values_));
      if (predicates) {
        predicated_body(old, members, loop);
      } else if (std::optional<Parting> parting = body(old, members)) {
        return parting;
      }
      holds = true;
      for (size_t i = 0; i < phis.size(); ++i)
        holds = phis[i].close(loop, items_.resolve({old.phis[i].next}, members), values_) && holds;
    }
    items_.define({old.results.begin(), old.results.end()}, members,
                  joins_.append_loop(std::move(loop), old.results.size() * members.size()));
    return std::nullopt;
  }

  void append_break(Operand truth, OperandList values) {
    indices_.plain().region().emplace_back(ir::Break{ir::where_set(truth), std::move(values)});
  }

  std::optional<Parting> body(const ir::Loop& old, const Members& members) {
    for (const ir::Node& node : old.body) {
      const auto* exit = std::get_if<ir::Break>(&node);
      if (exit == nullptr) {
        visit(node, members);
        continue;
      }
      const OperandList truths = items_.truths_of(exit->condition, members);
      std::vector<Members> classes = partition(members, truths);
      if (classes.size() > 1)
        return Parting{std::move(classes), index_values_.follows_from_ids(exit->condition)};
      append_break(truths.front(), items_.resolve(exit->values, members));
    }
    return std::nullopt;
  }

  // Each work-item has a flag, and results that follow the breaks' values until the flag falls.
  void predicated_body(const ir::Loop& old, Members members, ir::Loop& loop) {
    const size_t first_phi = loop.phis.size();
    const auto add_phi = [&](Operand initial) {
      return loop.phis.emplace_back(ir::Loop::Phi{function_.new_value(), initial, {}}).result;
    };
    for (Member& member : members) {
      member.is_active = add_phi(member.is_active);
      values_.assume(member.is_active.value(), Known(-1, 0));
    }
    OperandList results;
    while (results.size() < old.results.size() * members.size())
      results.emplace_back(add_phi(kFalse));

    for (const ir::Node& node : old.body) {
      const auto* exit = std::get_if<ir::Break>(&node);
      if (exit == nullptr) {
        visit(node, members);
        continue;
      }
      const OperandList values = items_.resolve(exit->values, members);
      for (size_t i = 0; i < results.size(); ++i)
        results[i] = indices_.select(members[i % members.size()].is_active, values[i], results[i]);
      const OperandList truths = items_.truths_of(exit->condition, members);
      if (partition(members, truths).size() == 1) {
        append_break(truths.front(), results);
        continue;
      }
      for (size_t i = 0; i < members.size(); ++i)
        members[i].is_active = make(AndInt, members[i].is_active, make(NotInt, truths[i]));
      append_break(make(SetEInt, items_.any_active(members), kFalse), results);
    }
    size_t phi = first_phi;
    for (const Member& member : members) loop.phis[phi++].next = member.is_active;
    for (const Operand result : results) loop.phis[phi++].next = result;
  }

  ir::Function& function_;
  const IndexValues& index_values_;
  Values& values_;
  IndexAlgebra& indices_;
  WorkItems& items_;
  Joins joins_;
};

void interleave_work_items(ir::Function& function, const BoundKernel& kernel,
                           const Layout& layout) {
  const IndexValues index_values(function);
  Values values(function);
  IndexAlgebra indices(function, values);
  const size_t value_count = function.value_count;
  const ir::Region body = std::exchange(function.body, {});
  const Algebra::Scope scope(indices.plain(), function.body);
  const Lane lane = place_lane(kernel, layout, indices);
  WorkItems items(function, value_count, lane, index_values, values, indices);
  Coarsener(function, index_values, values, indices, items).run(body, lane.is_used);
  function.origin = {};
}

}  // namespace

ir::Function coarsen(const BoundKernel& kernel, const Layout& layout) {
  ir::Function function = kernel.within(extent_of(kernel, layout));
  simplify(function);
  remove_dead_code(function);
  const Grid grid = grid_of(kernel, layout);
  for (u32 axis = 0; axis < 3; ++axis) {
    const auto exactly = [](u32 number) { return ir::Assumption{number, number}; };
    function.assumptions[header::local_size(axis).bits] = exactly(grid.local[axis]);
    function.assumptions[header::work_group_count(axis).bits] = exactly(grid.groups[axis]);
    function.assumptions[header::first_work_group(axis).bits] = {0, grid.groups[axis] - 1};
  }
  interleave_work_items(function, kernel, layout);
  for (u32 axis = 0; axis < 3; ++axis) {
    function.assumptions.erase(group_id(axis).bits);
    function.assumptions.erase(local_id(axis).bits);
  }
  return function;
}

}  // namespace r600cl::backend::tune
