// A copy of the driver and the command that has no simulator beside it, or the wrong one.
#include <filesystem>

#include <gmock/gmock.h>

#include "tests/harness/files.h"

namespace r600cl::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kSimulator = "lib/r600cl/libr600cl-sim.so";

class MissingSimulator : public testing::Test {
 protected:
  MissingSimulator() {
    for (const char* file : {"bin/r600cl", "lib/r600cl/libr600cl.so"}) {
      fs::create_directories(fs::path(folder_ / file).parent_path());
      fs::copy_file(build_path(file), folder_ / file);
    }
  }

  // The shim presents a CEDAR.
  Finished r600cl(const std::string& devices, std::vector<std::string> words) const {
    words.insert(words.begin(), {"R600CL_DEVICE=" + devices, folder_ / "bin/r600cl"});
    return run_command(words);
  }

  TemporaryDirectory folder_;
};

TEST_F(MissingSimulator, IsNamedByAllThatNeedIt) {
  for (const std::vector<std::string>& words : {std::vector<std::string>{"devices"},
                                                {"check", "true"},
                                                {"profile", "--chip=cedar", "true"},
                                                {"shim", "cedar", "true"}}) {
    const Finished finished = r600cl("sim:cayman", words);
    EXPECT_EQ(finished.status, 1) << words[0];
    EXPECT_THAT(finished.errors, HasSubstr(folder_ / kSimulator)) << words[0];
    EXPECT_EQ(std::ranges::count(finished.errors, '\n'), 1) << finished.errors;
  }
}

TEST_F(MissingSimulator, DoesNotHinderACard) {
  const Finished unasked = r600cl("drm", {"devices"});
  EXPECT_THAT(unasked.output, HasSubstr("AMD CEDAR"));
  EXPECT_EQ(unasked.errors, "");

  const Finished asked = r600cl("sim:cayman,drm", {"devices"});
  EXPECT_THAT(asked.output, HasSubstr("AMD CEDAR"));
  EXPECT_THAT(asked.errors, HasSubstr("The simulator cannot be loaded"));
}

TEST_F(MissingSimulator, IsNotReplacedByThatOfAnotherRelease) {
  fs::copy_file(build_path("tests/libother_simulator.so"), folder_ / kSimulator);
  const Finished finished = r600cl("sim:cayman", {"devices"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.errors, HasSubstr("is of release 0.0.1"));
}

TEST_F(MissingSimulator, CanBeAdded) {
  fs::copy_file(build_path(kSimulator), folder_ / kSimulator);
  EXPECT_THAT(r600cl("sim:cayman", {"devices"}).output, HasSubstr("AMD CAYMAN (simulated)"));
}

}  // namespace
}  // namespace r600cl::test
