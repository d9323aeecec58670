#include "compiler/abi/recurrence.h"

#include <cmath>
#include <random>

#include <gtest/gtest.h>

#include "hardware/isa/evaluate.h"

namespace r600cl::compiler {
namespace {

using enum hw::AluOp;
using Kind = BoundTerm::Kind;

constexpr u32 kFirstAlu = 5;

// A range of first values, the state, three numbers, and arithmetic on all but the first.
TimeBound random_loop(std::mt19937& random) {
  constexpr std::array kOps{AddInt,   SubInt,    SubInt,    NotInt,  CndEInt, CndGtInt, CndGeInt,
                            MinInt,   MaxInt,    MinUint,   MaxUint, SetEInt, SetNeInt, SetGtInt,
                            SetGeInt, SetGtUint, SetGeUint, OrInt,   AshrInt};
  const auto number = [&] { return static_cast<u32>(random() % 4 / 3 << 31) + random() % 60 - 30; };
  TimeBound bound{
      .terms = {{.operands = {static_cast<u32>(number()), static_cast<u32>(random() % 50)}},
                {Kind::State}}};
  while (bound.terms.size() < kFirstAlu) bound.terms.push_back(BoundTerm::number(number()));
  const auto earlier = [&] { return static_cast<u32>(1 + random() % (bound.terms.size() - 1)); };
  for (int i = 0; i < 5; ++i) {
    bound.terms.push_back(
        {Kind::Alu, kOps[random() % kOps.size()], false, {earlier(), earlier(), earlier()}});
  }
  const auto last = static_cast<u32>(bound.terms.size() - 1);
  bound.terms.push_back({.kind = Kind::RecurrenceTrips, .operands = {0, earlier(), last}});
  bound.loops = {{.term = last + 1, .cycles = 1}};
  return bound;
}

u32 trips_from(u32 state, std::span<const BoundTerm> terms) {
  constexpr u32 kEndless = 1000;
  std::vector<u32> values;
  for (const BoundTerm& term : terms) values.push_back(term.operands[0]);
  for (u32 trips = 1; trips < kEndless; ++trips) {
    values[1] = state;
    for (size_t i = kFirstAlu; i + 1 < terms.size(); ++i) {
      const auto& in = terms[i].operands;
      values[i] = hw::evaluate(terms[i].op, values[in[0]], values[in[1]], values[in[2]]);
    }
    if (values[terms.back().operands[2]] != 0) return trips;
    state = values[terms.back().operands[1]];
  }
  return kEndless;
}

TEST(Recurrence, HasTheTripsOfItsSlowestFirstValue) {
  std::mt19937 random(1);
  int with_several_trips = 0;
  for (int i = 0; i < 30'000; ++i) {
    const TimeBound bound = random_loop(random);
    const double proven = bound.wavefront_cycles({});
    if (std::isinf(proven)) continue;
    u32 most = 0;
    const auto& firsts = bound.terms[0].operands;
    for (u32 k = 0; k <= firsts[1]; ++k)
      most = std::max(most, trips_from(firsts[0] + k, bound.terms));
    ASSERT_EQ(proven, most) << "loop " << i;
    with_several_trips += most > 2 ? 1 : 0;
  }
  EXPECT_GT(with_several_trips, 20);
}

}  // namespace
}  // namespace r600cl::compiler
