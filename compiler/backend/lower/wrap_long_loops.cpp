// Sources disagree on whether a loop of the hardware stops after 4095 trips. So one that may make
// more counts its trips, leaves after that many, and is entered again by a loop around it with its
// phis as they were. Where even 4095 times that may not be enough, the outer loop is wrapped too.
//
// Lanes that have really finished wait at the outer break, as they would have at the inner one.
#include <algorithm>

#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/lower/passes.h"

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::kFalse;
using ir::Operand;

// Makes the last node a break that also ends the last trip allowed. Returns whether it has been
// taken for the loop's own reason.
Operand count_trips(ir::Function& function, ir::Loop& loop) {
  ir::Break last{.values = std::vector<Operand>(loop.results.size())};
  const ir::Builder body(function, loop.body);
  Operand is_done = kFalse;
  if (!loop.body.empty() && std::holds_alternative<ir::Break>(loop.body.back())) {
    last = std::get<ir::Break>(std::move(loop.body.back()));
    loop.body.pop_back();
    const auto& [compare, operands] = last.condition;
    is_done =
        compare == SetNeInt && operands[1] == kFalse ? operands[0] : body.test(last.condition);
  }
  const ir::Value left = function.new_value();
  const Operand next = body.add(left, ir::kTrue);
  loop.phis.push_back({left, ir::literal(kMaxTrips), next});
  last.condition = ir::where_clear(body.select(is_done, kFalse, next));
  loop.body.emplace_back(std::move(last));
  loop.max_trips = kMaxTrips;
  return is_done;
}

ir::Loop wrapped(ir::Function& function, ir::Loop&& inner) {
  ir::Loop outer{.results = inner.results, .max_trips = divide_up(inner.max_trips, kMaxTrips)};
  for (ir::Loop::Phi& phi : inner.phis) {
    outer.phis.push_back({function.new_value(), phi.initial, {}});
    phi.initial = outer.phis.back().result;
  }
  const Operand is_done = count_trips(function, inner);
  const std::vector<ir::Break*> exits = breaks_of(inner);
  for (ir::Value& result : inner.results) result = function.new_value();
  ir::Break exit{.values = {inner.results.begin(), inner.results.end()}};

  const auto give = [&](Operand at_last, Operand at_others) {
    for (ir::Break* other : exits)
      other->values.push_back(other == exits.back() ? at_last : at_others);
    return inner.results.emplace_back(function.new_value());
  };
  const std::vector<Operand> given = exits.back()->values;
  for (size_t i = 0; i < outer.phis.size(); ++i) {
    const auto same = std::ranges::find(given, inner.phis[i].next);
    outer.phis[i].next = same != given.end() ? inner.results[same - given.begin()]
                                             : give(inner.phis[i].next, ir::kUndefined);
  }
  exit.condition = ir::where_set(give(is_done, ir::kTrue));
  outer.body.emplace_back(std::move(inner));
  outer.body.emplace_back(std::move(exit));
  return outer;
}

}  // namespace

void wrap_long_loops(ir::Function& function) {
  rewrite_loops(function, [&](const ir::Builder& b, ir::Loop&& loop) {
    for (u32 wrappers = wrappers_for(loop); wrappers > 0; --wrappers)
      loop = wrapped(function, std::move(loop));
    b.region().emplace_back(std::move(loop));
  });
}

}  // namespace r600cl::backend
