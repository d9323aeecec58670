// A step or a bound may vary from trip to trip: only its range is relied on. Ranges must be small
// enough that no counter wraps round before it has passed its bound.
#include "compiler/backend/analysis/trips.h"

#include <algorithm>

namespace r600cl::backend {
namespace {

using enum hw::AluOp;
using ir::Operand;

constexpr u32 kMaxDepth = 4;
constexpr u32 kMaxShifts = 33;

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

std::pair<Operand, u32> without_literal(const Values& values, Operand operand) {
  if (operand.is_literal()) return {ir::kFalse, operand.bits};
  const Expression sum = values.definition(operand);
  return sum.by_literal(AddInt) ? std::pair(sum.a, sum.b.bits) : std::pair(operand, 0U);
}

// for (i = a; i < min(b, a + 4); ++i)
u64 trips_by_distance(const Values& values, const Limit& limit, Operand step) {
  if (step != ir::literal(1) || !limit.is_first || !limit.lead.is_literal() ||
      is_strict(limit.test.op))
    return 0;
  const auto [base, start] = without_literal(values, limit.phi->initial);
  const Expression least = values.definition(limit.bound());
  const bool is_least =
      is_ordered(limit.test.op) && least.op == (is_unsigned(limit.test.op) ? MinUint : MinInt);
  for (const Operand bound :
       is_least ? std::array{least.a, least.b} : std::array{limit.bound(), limit.bound()}) {
    const auto [other, end] = without_literal(values, bound);
    if (other == base && limit.test.op != SetNeInt) return u64{end - start - limit.lead.bits} + 1;
  }
  return 0;
}

// The counter's ranges, mirrored if it falls.
struct Climb {
  Range start;
  Range step;
  Range lead;
  i64 end = 0;  // a tested value of this or more ends the loop
};

std::optional<Climb> climb_of(const Values& values, const Limit& limit, Operand step) {
  const auto range = [&](Operand operand) {
    const Range r = values.known(operand).as_signed();
    return limit.is_first ? r : Range{-r.high, -r.low};
  };
  const Climb climb{range(limit.phi->initial), range(step), range(limit.lead),
                    range(limit.bound()).high + (is_strict(limit.test.op) ? 1 : 0)};
  const i64 lowest = climb.start.low + climb.lead.low;
  const i64 highest = std::max(climb.start.high + climb.lead.high, climb.end + climb.step.high);
  const Range tested = limit.is_first ? Range{lowest, highest} : Range{-highest, -lowest};
  // An unsigned test agrees with the signed one where nothing is negative.
  const bool is_plain = is_unsigned(limit.test.op)
                            ? tested.within(0, INT32_MAX) && values.known(limit.bound()).fits(31)
                            : tested.within(INT32_MIN, INT32_MAX);
  if (!is_ordered(limit.test.op) || climb.step.low < 0 || !is_plain) return std::nullopt;
  return climb;
}

u64 trips_by_shifts(const Values& values, const Limit& limit) {
  const Expression next = values.definition(limit.phi->next);
  if (next.a != limit.phi->result || !next.b.is_literal() || next.b.bits - 1 >= 8 ||
      limit.lead != ir::kFalse)
    return 0;
  const Known start = values.known(limit.phi->initial);
  const Known bound = values.known(limit.bound());
  if (next.op == LshlInt) {
    const bool passes = limit.is_first && is_ordered(limit.test.op) &&
                        bound.fits(30 - next.b.bits) && start.as_signed().within(1, 1 << 22);
    return passes ? kMaxShifts : 0;
  }
  const Known zero = Known::exactly(0);
  const Known at_zero = limit.is_first ? Known::result_of(limit.test.op, zero, bound, {})
                                       : Known::result_of(limit.test.op, bound, zero, {});
  const bool reaches_zero = next.op == LshrInt || (next.op == AshrInt && start.fits(31));
  const bool ends = at_zero.value() == ~0U || (limit.test.op == SetEInt && bound.value() == 0U);
  return reaches_zero && ends ? kMaxShifts : 0;
}

u64 trips_within(const Values& values, const Limit& limit) {
  const std::optional<Operand> step = values.step_of(*limit.phi);
  if (!step) return trips_by_shifts(values, limit);
  if (const u64 trips = trips_by_distance(values, limit, *step)) return trips;
  const std::optional<Climb> climb = climb_of(values, limit, *step);
  if (!climb || climb->step.low == 0) return 0;
  const i64 distance = climb->end - climb->start.low - climb->lead.low;
  return 1 + divide_up(std::max<i64>(distance, 0), climb->step.low);
}

}  // namespace

std::vector<Limit> limits_of(const ir::Loop& loop, const Values& values) {
  std::vector<Expression> tests;
  for (const ir::Node& node : loop.body) {
    if (const auto* exit = std::get_if<ir::Break>(&node)) {
      collect(values,
              {exit->condition.compare, exit->condition.operands[0], exit->condition.operands[1]},
              true, 0, tests);
    }
  }
  std::vector<Limit> limits;
  for (const Expression& test : tests) {
    for (const ir::Loop::Phi& phi : loop.phis) {
      for (const bool is_first : {true, false}) {
        const Operand tested = is_first ? test.a : test.b;
        const auto [base, lead] = without_literal(values, tested);
        if (tested == phi.next) {
          limits.push_back({&phi, values.step_of(phi).value_or(ir::kFalse), test, is_first});
        } else if (base == phi.result) {
          limits.push_back({&phi, ir::literal(lead), test, is_first});
        }
      }
    }
  }
  return limits;
}

u32 most_trips(const ir::Loop& loop, const Values& values) {
  u64 most = loop.max_trips != 0 ? loop.max_trips : u64{1} << 32;
  for (const Limit& limit : limits_of(loop, values)) {
    if (const u64 trips = trips_within(values, limit)) most = std::min(most, trips);
  }
  return static_cast<u32>(most);
}

Known known_counter(const ir::Loop& loop, const ir::Loop::Phi& phi, u32 trips,
                    const Values& values) {
  const Known start = values.known(phi.initial);
  const Expression next = values.definition(phi.next);
  if (next.op == LshrInt && next.a == phi.result) return {0, start.as_unsigned().high};
  const std::optional<Operand> step = values.step_of(phi);
  if (!step) return {};
  Range best{0, ~u32{0}};
  if (trips != 0) {
    const Known moved = Known::result_of(MulLoInt, values.known(*step), {0, trips - 1}, {});
    best = Known::result_of(AddInt, start, moved, {}).range();
  }
  for (const Limit& limit : limits_of(loop, values)) {
    const std::optional<Climb> climb =
        limit.phi == &phi ? climb_of(values, limit, *step) : std::nullopt;
    if (!climb) continue;
    // The trip before was not the last.
    const i64 beyond = limit.lead == *step ? 0 : climb->step.high - climb->lead.low;
    const Range range{climb->start.low, std::max(climb->start.high, climb->end - 1 + beyond)};
    if (range.high - range.low < best.high - best.low)
      best = limit.is_first ? range : Range{-range.high, -range.low};
  }
  return {best.low, best.high,
          low_bits(std::min(start.trailing_zeros(), values.known(*step).trailing_zeros()))};
}

}  // namespace r600cl::backend
