#include "tests/compiler/ir/random_loops.h"

namespace r600cl::test {

using namespace backend::ir;
using namespace signature;
using enum hw::AluOp;

// An induction variable, and the test of it that ends its loop.
struct RandomLoops::Counter {
  Operand start;
  hw::AluOp op = AddInt;
  Operand step;
  hw::AluOp compare{};
  bool is_first = true;     // in the comparison
  std::optional<i32> lead;  // the test is of its old value plus this, or else of its next
  Operand bound;

  Operand next(const Builder& b, Operand old) const { return b.alu(op, old, step); }
  Condition ends_at(const Builder& b, Operand old, Operand next) const {
    const Operand tested = lead ? b.add(old, literal(*lead)) : next;
    return {compare, {is_first ? tested : bound, is_first ? bound : tested}};
  }
};

// A number with a known range, often next to where it wraps round.
Operand RandomLoops::near_edge() {
  const Operand small =
      draft_.b().bit_and(draft_.any(), literal(random_.pick({0, 3, 0x1F, 0xFFFF})));
  const u32 edge = random_.pick({0U, 0U, 0U, 1U << 31, 1U << 30, random_.number()});
  return random_.one_in(5)
             ? draft_.any()
             : draft_.b().add(small, literal(edge - random_.pick({0U, random_.below(40)})));
}

// The number of steps that a counter makes, which is at least 1.
Term RandomLoops::steps() {
  const u32 most = draft_.scope.counters.empty() ? random_.pick({4, 8, 32}) : 4;
  if (draft_.scope.counters.empty() && random_.one_in(3)) return {constant(Count), kCounts.max};
  if (random_.one_in(2))
    return {draft_.b().add(draft_.b().bit_and(draft_.any(), literal(most - 1)), literal(1)), most};
  const u32 count = 1 + random_.below(most);
  return {literal(count), count};
}

void RandomLoops::counted_loop(const Counter& counter, u32 most_trips, bool is_uniform) {
  const bool leaves_early = random_.one_in(4);
  const bool tests_first = random_.one_in(5);
  const std::optional<Pointer> total =
      random_.one_in(3) ? std::optional(memory_.pointer()) : std::nullopt;
  Loop counted{.phis = {{draft_.function.new_value(), counter.start, {}},
                        {draft_.function.new_value(), kFalse, {}}},
               .max_trips = random_.pick({0U, 0U, 0U, most_trips, 100U})};
  draft_.loop(std::move(counted), is_uniform && !leaves_early, [&](Loop& node) {
    const Operand i = node.phis[0].result;
    node.phis[0].next = counter.next(draft_.b(), i);
    node.phis[1].next = draft_.b().add(node.phis[1].result, literal(1));
    const Condition ends = counter.ends_at(draft_.b(), i, node.phis[0].next);
    if (tests_first) append(node.body, Break{ends, {draft_.digest(), i}});
    draft_.keep(draft_.b().test({random_.pick({SetGtInt, SetGtUint}), {i, near_edge()}}));
    draft_.keep(i);
    draft_.scope.counters.push_back({node.phis[1].result, most_trips - 1});
    if (total) memory_.accumulate(*total);
    statements_(random_.below(4));
    if (leaves_early) {
      const Condition condition = draft_.arithmetic().condition();
      append(node.body, Break{condition, {draft_.digest(), draft_.any()}});
      statements_(random_.below(3));
    }
    return tests_first ? where_set(kFalse) : ends;
  });
}

void RandomLoops::exact_loop() {
  const Term count = steps();
  const bool rises = !random_.one_in(3);
  const Operand step = literal(random_.pick({1, 1, 2, 3, 4}) * (rises ? 1 : -1));
  const Operand start = random_.pick({kFalse, near_edge()});
  const Counter counter{.start = start,
                        .step = step,
                        .compare = random_.pick({SetEInt, SetGeInt, SetGeUint}),
                        .is_first = rises,
                        .bound = draft_.b().add(start, draft_.b().multiply(count.value, step))};
  counted_loop(counter, count.most, !count.value.is_value() && !start.is_value());
}

void RandomLoops::guarded_loop() {
  const bool rises = !random_.one_in(3);
  Counter counter{
      .start = near_edge(),
      .op = random_.pick({AddInt, AddInt, AddInt, AddInt, rises ? LshlInt : LshrInt, AshrInt}),
      .step = literal(1 + random_.below(8)),
      .compare = random_.pick({SetEInt, SetNeInt, SetGeInt, SetGeUint, SetGtInt, SetGtUint}),
      .is_first = rises != random_.one_in(8)};
  if (counter.op == AddInt) {
    counter.step = random_.pick({literal(1), literal(1), literal(4), counter.step,
                                 literal(random_.number()), constant(Stride), near_edge()});
    if (!rises) counter.step = draft_.b().subtract(kFalse, counter.step);
  }
  if (random_.one_in(3)) counter.lead = random_.pick({0, 0, 1, 3, -1});
  const u32 trips = 1 + random_.below(draft_.scope.counters.empty() ? 20 : 5);
  Operand last = counter.start;
  for (u32 trip = 1; trip < trips; ++trip) last = counter.next(draft_.b(), last);
  const Operand near = draft_.b().add(last, literal(random_.below(5) - 2));
  counter.bound =
      random_.pick({near, near, near_edge(),
                    draft_.b().alu(random_.pick({MinInt, MinUint}), near, draft_.any()), kFalse});
  draft_.branch(counter.ends_at(draft_.b(), last, counter.next(draft_.b(), last)), false,
                [&] { counted_loop(counter, trips, false); });
}

void RandomLoops::converging_loop() {
  Loop converging{.phis = {{draft_.function.new_value(), draft_.any(), {}},
                           {draft_.function.new_value(), kFalse, {}}}};
  draft_.loop(std::move(converging), false, [&](Loop& node) {
    const Operand rest = node.phis[0].result;
    draft_.keep(rest);
    draft_.keep(draft_.arithmetic().integer());
    node.phis[0].next =
        draft_.b().shift_right(draft_.b().bit_and(rest, draft_.b().subtract(rest, literal(1))), 3);
    node.phis[1].next = draft_.b().add(node.phis[1].result, literal(1));
    Operand ends = draft_.b().alu(SetEInt, node.phis[0].next, kFalse);
    if (random_.one_in(2))
      ends = draft_.b().bit_or(ends,
                               draft_.b().alu(SetGeUint, node.phis[1].next, constant(FirstNumber)));
    return where_set(ends);
  });
}

}  // namespace r600cl::test
