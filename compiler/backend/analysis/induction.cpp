// A step or a bound may vary from iteration to iteration: only its range is relied on. Ranges must
// be small enough that no counter wraps round before it has passed its bound.
#include "compiler/backend/analysis/induction.h"

#include <algorithm>

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

constexpr u32 kMaxDepth = 4;    // of the logic that joins comparisons into one condition
constexpr u32 kMaxShifts = 33;  // iterations of a loop whose counter is shifted

// The comparisons of which each alone makes `e` true, or with `holds` false, makes it false.
void collect(const Values& values, const Expression& e, bool holds, u32 depth,
             std::vector<Expression>& tests) {
  const auto descend = [&](Operand part, bool sense) {
    if (depth < kMaxDepth) collect(values, values.definition(part), sense, depth + 1, tests);
  };
  if (is_comparison(e.op) && hw::info(e.op).source == hw::AluType::Int) {
    tests.push_back(holds ? e : *inverse_of(e));
    if (e.b == ir::kFalse && (e.op == SetNeInt || e.op == SetEInt))
      descend(e.a, holds == (e.op == SetNeInt));
  } else if (e.op == (holds ? OrInt : AndInt)) {
    descend(e.a, holds);
    descend(e.b, holds);
  }
}

bool is_ordered(hw::AluOp op) { return op != SetEInt && op != SetNeInt; }
bool is_strict(hw::AluOp op) { return op == SetGtInt || op == SetGtUint; }
bool is_unsigned(hw::AluOp op) { return op == SetGtUint || op == SetGeUint; }

// for (i = a; i < min(b, a + 4); ++i)
u64 trips_by_distance(const Values& values, const ExitCondition& exit, Operand step) {
  if (step != ir::literal(1) || !exit.is_first || !exit.offset.is_literal() ||
      is_strict(exit.test.op))
    return 0;
  const auto [base, start] = values.split(exit.phi->initial);
  const Expression least = values.definition(exit.bound());
  const bool is_least =
      is_ordered(exit.test.op) && least.op == (is_unsigned(exit.test.op) ? MinUint : MinInt);
  for (const Operand bound :
       is_least ? std::array{least.a, least.b} : std::array{exit.bound(), exit.bound()}) {
    const auto [other, end] = values.split(bound);
    if (other == base && exit.test.op != SetNeInt) return u64{end - start - exit.offset.bits} + 1;
  }
  return 0;
}

// The counter's ranges, mirrored if it falls.
struct InductionRange {
  Range start;
  Range step;
  Range offset;
  i64 end = 0;  // a tested value of this or more ends the loop
};

std::optional<InductionRange> induction_range(const Values& values, const ExitCondition& exit,
                                              Operand step) {
  const auto range = [&](Operand operand) {
    const Range r = values.known(operand).as_signed();
    return exit.is_first ? r : Range{-r.high, -r.low};
  };
  const InductionRange induction{range(exit.phi->initial), range(step), range(exit.offset),
                                 range(exit.bound()).high + (is_strict(exit.test.op) ? 1 : 0)};
  const i64 lowest = induction.start.low + induction.offset.low;
  const i64 highest =
      std::max(induction.start.high + induction.offset.high, induction.end + induction.step.high);
  const Range tested = exit.is_first ? Range{lowest, highest} : Range{-highest, -lowest};
  // An unsigned test agrees with the signed one where nothing is negative.
  const bool is_plain = is_unsigned(exit.test.op)
                            ? tested.within(0, INT32_MAX) && values.known(exit.bound()).fits(31)
                            : tested.within(INT32_MIN, INT32_MAX);
  if (!is_ordered(exit.test.op) || induction.step.low < 0 || !is_plain) return std::nullopt;
  return induction;
}

u64 trips_by_shifts(const Values& values, const ExitCondition& exit) {
  const Expression next = values.definition(exit.phi->next);
  if (next.a != exit.phi->result || !next.b.is_literal() || next.b.bits - 1 >= 8 ||
      exit.offset != ir::kFalse)
    return 0;
  const Known start = values.known(exit.phi->initial);
  const Known bound = values.known(exit.bound());
  if (next.op == LshlInt) {
    const bool passes = exit.is_first && is_ordered(exit.test.op) && bound.fits(30 - next.b.bits) &&
                        start.as_signed().within(1, 1 << 22);
    return passes ? kMaxShifts : 0;
  }
  const Known zero = Known::exactly(0);
  const Known at_zero = exit.is_first ? Known::result_of(exit.test.op, zero, bound, {})
                                      : Known::result_of(exit.test.op, bound, zero, {});
  const bool reaches_zero = next.op == LshrInt || (next.op == AshrInt && start.fits(31));
  const bool ends = at_zero.value() == ~0U || (exit.test.op == SetEInt && bound.value() == 0U);
  return reaches_zero && ends ? kMaxShifts : 0;
}

// This and the two that it calls give 0 if they prove nothing.
u64 trips_within(const Values& values, const ExitCondition& exit) {
  const std::optional<Operand> step = values.step_of(*exit.phi);
  if (!step) return trips_by_shifts(values, exit);
  if (const u64 trips = trips_by_distance(values, exit, *step)) return trips;
  const std::optional<InductionRange> induction = induction_range(values, exit, *step);
  if (!induction || induction->step.low == 0) return 0;
  const i64 distance = induction->end - induction->start.low - induction->offset.low;
  return 1 + divide_up(std::max<i64>(distance, 0), induction->step.low);
}

}  // namespace

std::vector<ExitCondition> exit_conditions_of(const ir::Loop& loop, const Values& values) {
  std::vector<Expression> tests;
  for (const ir::Node& node : loop.body) {
    if (const auto* exit = std::get_if<ir::Break>(&node))
      collect(values, expression_of(exit->condition), true, 0, tests);
  }
  std::vector<ExitCondition> exits;
  for (const Expression& test : tests) {
    const std::array sides{values.split(test.a), values.split(test.b)};
    for (const ir::Loop::Phi& phi : loop.phis) {
      for (const bool is_first : {true, false}) {
        const Operand tested = is_first ? test.a : test.b;
        const auto [base, offset] = sides[is_first ? 0 : 1];
        if (tested == phi.next) {
          exits.push_back({&phi, values.step_of(phi).value_or(ir::kFalse), test, is_first});
        } else if (base == phi.result) {
          exits.push_back({&phi, ir::literal(offset), test, is_first});
        }
      }
    }
  }
  return exits;
}

std::optional<u32> prove_max_trips(const ir::Loop& loop, const Values& values) {
  std::optional<u32> most;
  const auto note = [&](u64 trips) {
    if (trips != 0 && trips <= most.value_or(UINT32_MAX)) most = static_cast<u32>(trips);
  };
  note(loop.max_trips);
  for (const ExitCondition& exit : exit_conditions_of(loop, values))
    note(trips_within(values, exit));
  return most;
}

Known known_induction_variable(const ir::Loop::Phi& phi, std::span<const ExitCondition> exits,
                               std::optional<u32> trips, const Values& values) {
  const Known start = values.known(phi.initial);
  const Expression next = values.definition(phi.next);
  if (next.op == LshrInt && next.a == phi.result) return {0, start.as_unsigned().high};
  const std::optional<Operand> step = values.step_of(phi);
  if (!step) return {};
  Range best{0, ~u32{0}};
  if (trips) {
    const Known moved = Known::result_of(MulLoInt, values.known(*step), {0, *trips - 1}, {});
    best = Known::result_of(AddInt, start, moved, {}).range();
  }
  for (const ExitCondition& exit : exits) {
    const std::optional<InductionRange> induction =
        exit.phi == &phi ? induction_range(values, exit, *step) : std::nullopt;
    if (!induction) continue;
    // The iteration before was not the last.
    const i64 beyond = exit.offset == *step ? 0 : induction->step.high - induction->offset.low;
    const Range range{induction->start.low,
                      std::max(induction->start.high, induction->end - 1 + beyond)};
    if (range.high - range.low < best.high - best.low)
      best = exit.is_first ? range : Range{-range.high, -range.low};
  }
  return {best.low, best.high,
          low_bits(std::min(start.trailing_zeros(), values.known(*step).trailing_zeros()))};
}

}  // namespace r600cl::backend
