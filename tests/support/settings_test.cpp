#include "support/settings.h"

#include <map>

#include <gtest/gtest.h>

namespace r600cl {
namespace {

using Strings = std::vector<std::string>;

Settings read(const std::map<std::string, const char*>& variables) {
  return read_settings([&](const char* name) {
    const auto found = variables.find(name);
    return found != variables.end() ? found->second : nullptr;
  });
}

TEST(Settings, CaseAndSpacesDoNotMatter) {
  const Settings all = read({{"R600CL_DEVICE", " SIM:Cedar, drm,\r"},
                             {"R600CL_BACKEND", "LLVM "},
                             {"R600CL_DEBUG", "isa, pool"},
                             {"R600CL_SIM_LOCKUP_MS", " 250"}});
  EXPECT_EQ(all.devices, (Strings{"sim:cedar", "drm"}));
  EXPECT_EQ(all.backend, Backend::Llvm);
  EXPECT_TRUE(all.debug.isa && all.debug.pool && !all.debug.ir && !all.debug.pm4);
  EXPECT_EQ(all.sim_lockup_ms, 250);
  EXPECT_EQ(all.mistakes, Strings{});
}

TEST(Settings, PassesAreNamedForListingAndForSkipping) {
  const Settings all =
      read({{"R600CL_DEBUG", "ir:sink,isa,IR:spill"}, {"R600CL_SKIP", "usual, sink"}});
  EXPECT_TRUE(all.debug.ir && all.debug.isa);
  EXPECT_EQ(all.debug.passes, (Strings{"sink", "spill"}));
  EXPECT_EQ(all.skipped, (Strings{"usual", "sink"}));
  EXPECT_EQ(all.mistakes, Strings{});
}

TEST(Settings, AMistakeNamesTheValidValuesAndKeepsTheDefault) {
  const Settings all = read(
      {{"R600CL_DEBUG", "asm,ir"}, {"R600CL_BACKEND", "gcc"}, {"R600CL_SIM_LOCKUP_MS", "10,000"}});
  EXPECT_EQ(all.mistakes,
            (Strings{"R600CL_DEBUG: 'asm' is ignored; use one of ir, isa, pm4, pool, card",
                     "R600CL_BACKEND: 'gcc' is ignored; use one of own, llvm",
                     "R600CL_SIM_LOCKUP_MS: '10,000' is ignored; use a whole number from 0 to "
                     "4294967295"}));
  EXPECT_TRUE(all.debug.ir);
  EXPECT_EQ(all.backend, Backend::Own);
  EXPECT_EQ(all.sim_lockup_ms, 10000);
}

TEST(Settings, TheCacheFollowsXdgUnlessItIsSet) {
  EXPECT_EQ(read({{"HOME", "/h"}}).cache_dir, "/h/.cache/r600cl");
  EXPECT_EQ(read({{"HOME", "/h"}, {"XDG_CACHE_HOME", "/x"}}).cache_dir, "/x/r600cl");
  EXPECT_EQ(read({{"HOME", "/h"}, {"XDG_CACHE_HOME", "x"}}).cache_dir, "/h/.cache/r600cl");
  EXPECT_EQ(read({{"HOME", "/h"}, {"R600CL_CACHE_DIR", ""}}).cache_dir, "");
  EXPECT_EQ(read({}).cache_dir, "");
}

}  // namespace
}  // namespace r600cl
