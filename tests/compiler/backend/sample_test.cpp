// What tuning learns from running one work-group on its indices.
#include "compiler/backend/tune/cost/sample.h"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/backend/ir/text.h"

namespace r600cl::backend::tune {
namespace {

// Of one store in a nest of loops, each of five iterations.
Sample sample_of_nest(u32 depth) {
  std::string text = "rat.STORE_RAW 64, 0 cacheless";
  for (u32 level = 0; level < depth; ++level) {
    text = fmt::format(
        "loop (%i{0} = 0) {{ {1}; %j{0} = ADD_INT %i{0}, 1; break SETE_INT %j{0}, 5 }} (%j{0})",
        level, text);
  }
  const std::vector<double> trips(depth, 5);
  const std::vector<u32> clause_lengths(depth + 1, 1);
  return sample_work_group(
      {ir::parse(text), hw::chip_of(hw::Family::Cypress), {}, {}, trips, clause_lengths}, {});
}

TEST(Sample, AFewIterationsStandForAll) {
  const Sample sample = sample_of_nest(3);
  EXPECT_EQ(sample.accesses.size(), 3 * 3 * 5);
  EXPECT_EQ(sample.levels.back().lane_accesses, std::pow(5, 3));
}

TEST(Sample, ItsSizeDoesNotMultiplyInADeepNest) {
  const Sample sample = sample_of_nest(12);
  EXPECT_LT(sample.accesses.size(), 4096);
  EXPECT_EQ(sample.levels.back().lane_accesses, std::pow(5, 12));
}

}  // namespace
}  // namespace r600cl::backend::tune
