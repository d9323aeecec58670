// `r600cl devices`, and what the other subcommands do where there is no device.
#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

TEST(Devices, ListsSimulatedOnesAndCards) {
  EXPECT_THAT(
      r600cl({"devices"}, {"R600CL_DEVICE=sim:cedar,sim:cayman"}).output,
      ContainsRegex(
          "AMD CEDAR \\(simulated\\) .Cedar. +2 .*\nAMD CAYMAN \\(simulated\\) .Cayman. +24 "));
  const Finished cards = r600cl({"shim", "barts", build_path("bin/r600cl"), "devices", "--json"});
  EXPECT_THAT(cards.output, HasSubstr("\"node\": \"/dev/dri/renderD128\""));
  EXPECT_THAT(cards.output, HasSubstr("\"pci_id\": \"1002:6738\""));
}

// On a machine with these cards, and with no setting.
Finished unasked(const std::string& cards, const std::vector<std::string>& words) {
  return r600cl(words, {"LD_PRELOAD=" + build_path("lib/r600cl/libr600cl-shim.so"),
                        "R600CL_SHIM_CHIPS=" + cards, "R600CL_DEVICE="});
}

TEST(Devices, ShowsOnlyTheChosenCardWithItsClock) {
  const Finished finished =
      r600cl({"devices"}, {"LD_PRELOAD=" + build_path("lib/r600cl/libr600cl-shim.so"),
                           "R600CL_SHIM_CHIPS=cedar,cypress", "R600CL_DEVICE=drm:02:00.0"});
  EXPECT_THAT(finished.output,
              ContainsRegex("AMD CYPRESS.*Celsius +Engine MHz +Memory MHz\n"
                            "/dev/dri/renderD129 +CYPRESS +02:00.0 .* - +850 +-\n"));
  EXPECT_THAT(finished.output, Not(HasSubstr("CEDAR")));
}

TEST(NoCard, IsReportedWithTheWayToSimulateOne) {
  for (const char* command : {"devices", "selftest"}) {
    for (const auto& [cards, cause] : {std::pair("", "No Radeon HD 5000 or 6000 was found"),
                                       {"turks:no-driver", "TURKS.*firmware-amd-graphics"}}) {
      const Finished finished = unasked(cards, {command});
      EXPECT_EQ(finished.status, 1);
      EXPECT_THAT(finished.output, ContainsRegex(cause + std::string(".*R600CL_DEVICE=sim:cedar")));
      EXPECT_THAT(finished.output, Not(ContainsRegex("simulated|passed")));
    }
  }
  EXPECT_EQ(unasked("", {"devices", "--any-card"}).status, 1);
  EXPECT_EQ(unasked("turks:no-driver", {"devices", "--any-card"}).status, 0);
}

TEST(NoCard, CompileAndProfileTakeCedar) {
  EXPECT_THAT(
      unasked("", {"compile", "--stats", "--json", source_path("examples/wpa_keys.cl")}).output,
      HasSubstr("CEDAR"));
  EXPECT_THAT(unasked("", {"profile", build_path("bin/r600cl"), "devices"}).output,
              HasSubstr("AMD CEDAR (simulated)"));
}

TEST(NoCard, SendsASingleStepToTheListOfDevices) {
  expect_failure(unasked("turks:forbidden", {"selftest", "--step", "fence"}), 1,
                 "`r600cl devices` says why");
}

}  // namespace
}  // namespace r600cl::test
