#include "runtime/gpu/launch/launch_history.h"

#include <gtest/gtest.h>

namespace r600cl::runtime {
namespace {

using compiler::ParameterAssumption;
using compiler::TuningKey;

constexpr u32 kFirst = 30;
constexpr u32 kSecond = 31;

TuningKey launch(u32 size, u32 first, u32 second = 5) {
  TuningKey key;
  for (const u32 dword : kSizeDwords) key.assumptions.push_back({dword, size, size});
  key.assumptions.push_back({kFirst, first, first});
  key.assumptions.push_back({kSecond, second, second});
  return key;
}

TEST(LaunchHistory, TheThirdLikeLaunchIsBuiltForThoughOthersComeBetween) {
  LaunchHistory history;
  for (int round = 0; round < 2; ++round) {
    EXPECT_FALSE(history.note(launch(64, 1), false));
    EXPECT_FALSE(history.note(launch(64, 2), false));
  }
  EXPECT_EQ(history.note(launch(64, 1), false), launch(64, 1));
}

TEST(LaunchHistory, ChangingSizesOrArgumentsBuildNothing) {
  LaunchHistory history;
  for (u32 i = 0; i < 1000; ++i) {
    EXPECT_FALSE(history.note(launch(64, i), false));
    EXPECT_FALSE(history.note(launch(100 + i, 1), true));
  }
}

TEST(LaunchHistory, GeneralCodeKnowsOnlyWhatStaysTheSame) {
  LaunchHistory history;
  EXPECT_FALSE(history.note(launch(64, 8), true));
  EXPECT_FALSE(history.note(launch(64, 32), true));
  const TuningKey key = history.note(launch(64, 12), true).value_or(TuningKey());
  ASSERT_EQ(key.assumptions.size(), kSizeDwords.size() + 2);
  EXPECT_EQ(key.assumptions[kSizeDwords.size()], (ParameterAssumption{kFirst, 0, 1 << 22, 4}));
  EXPECT_EQ(key.assumptions.back(), (ParameterAssumption{kSecond, 5, 5}));
}

TEST(LaunchHistory, BuildsAreBoundedForASizeAndForAKernel) {
  const auto builds = [](const auto& key_of) {
    LaunchHistory history;
    u32 count = 0;
    for (u32 i = 0; i < 3000; ++i) count += history.note(key_of(i / 3), false) ? 1 : 0;
    return count;
  };
  EXPECT_EQ(builds([](u32 i) { return launch(64, i); }), LaunchHistory::kMaxExactBuilds);
  EXPECT_EQ(builds([](u32 i) { return launch(i, 1); }), LaunchHistory::kMaxBuilds);
}

}  // namespace
}  // namespace r600cl::runtime
