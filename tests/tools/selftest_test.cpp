#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

TEST(Selftest, PassesOnBothKindsOfChip) {
  const Finished finished =
      run_command({"R600CL_SIM_LOCKUP_MS=100", source_path("tests/harness/on-card"), build_path(""),
                   "cedar,cayman", build_path("bin/r600cl"), "selftest", "--risky"});
  EXPECT_EQ(finished.status, 0) << finished.output;
  EXPECT_THAT(finished.output, ContainsRegex("AMD CEDAR.*: [0-9]+ of .*AMD CAYMAN.*: [0-9]+ of "));
  EXPECT_THAT(finished.errors, ContainsRegex("Device 1: AMD CAYMAN.* 2 of [0-9]+  copy +passed"));
  EXPECT_THAT(finished.output,
              ContainsRegex("How many lanes has a wavefront. Answer: 32\n.*Answer: 64\n"));
  EXPECT_THAT(finished.output, HasSubstr("32,768 bytes of local memory? Answer: yes\n"));
  EXPECT_THAT(finished.output, HasSubstr("Answer: RECIP_64 2, RECIPSQRT_64 2\n"));
}

TEST(Selftest, GivesTheAnswerOfTheCardThatItRunsOn) {
  const auto answer = [](const char* strict) {
    return r600cl({"selftest", "--step", "int-overflow"}, {"R600CL_DEVICE=sim:cypress", strict})
        .output;
  };
  EXPECT_THAT(answer("R600CL_SIM_STRICT=0"), HasSubstr("Answer: the largest integer\n"));
  EXPECT_THAT(answer("R600CL_SIM_STRICT=1"), HasSubstr("Answer: its low 32 bits\n"));
}

TEST(Selftest, NamesTheCauseWhereCompareAndExchangeFails) {
  expect_failure(r600cl({"selftest", "--step", "compare-and-swap"},
                        {"R600CL_DEVICE=sim:palm", "R600CL_SIM_FAULTS=compare-exchange"}),
                 1, "atomic_cmpxchg does not work in global memory");
}

TEST(Selftest, ReportsACardThatComputesNothing) {
  const Finished finished =
      r600cl({"shim", "--skip-shaders", "cedar", build_path("bin/r600cl"), "selftest"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.output,
              ContainsRegex("store +failed\nr600cl: 511 of 512 words are wrong.*Answer: no\n"
                            ".*linear-filter +failed.*: 2 of [0-9]+ steps passed"));
}

TEST(Selftest, StopsAtTheFirstStepThatHangsTheCard) {
  // On the slowest chip, some steps take more than a millisecond, and nothing interrupts them.
  const Finished finished =
      r600cl({"selftest"},
             {"R600CL_DEVICE=sim:palm", "R600CL_SIM_LOCKUP_MS=1", "R600CL_SIM_FAULTS=clock"});
  EXPECT_EQ(finished.status, 1);
  EXPECT_THAT(finished.output, ContainsRegex(" failed\n.*was reset.*\nNo more steps"));
  EXPECT_THAT(finished.output, Not(HasSubstr("linear-filter")));
}

TEST(Selftest, NamesEachStepOnceIfBothStreamsGoToOneFile) {
  const Finished finished =
      run_command({"R600CL_DEVICE=sim:cedar", "R600CL_CACHE_DIR=" + build_path("tests/cache"), "sh",
                   "-c", R"("$0" selftest 2>&1)", build_path("bin/r600cl")});
  EXPECT_THAT(finished.output,
              ContainsRegex("\n 1 of [0-9]+  fence +passed\n 2 of [0-9]+  copy +passed\n"));
}

TEST(Selftest, LeavesItsReportSoFarIfItIsKilled) {
  const TemporaryDirectory folder;
  const char* script = R"sh("$0" selftest >"$1" &
                            while kill -0 $! && ! grep -qs store "$1"; do sleep 0.01; done
                            kill -KILL $!)sh";
  run_command({"R600CL_DEVICE=sim:cedar", "R600CL_CACHE_DIR=" + build_path("tests/cache"), "sh",
               "-c", script, build_path("bin/r600cl"), folder / "report"});
  EXPECT_THAT(read_file(folder / "report"), ContainsRegex("self-test on .*copy +passed"));
  EXPECT_THAT(read_file(folder / "report"), Not(HasSubstr("steps passed")));
}

TEST(Selftest, RunsARiskyStepOnlyWhenAsked) {
  expect_failure(r600cl({"selftest", "--step", "hang-recovery"}), 2, "--risky");
}

}  // namespace
}  // namespace r600cl::test
