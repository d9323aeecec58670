// `r600cl check`, on the kernels in check/, and beside Oclgrind.
#include <regex>

#include "support/source_text.h"
#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

const std::string kRunner = build_path("tests/run_kernels");
const std::string kFaulty = source_path("tests/tools/check/faulty.cl");

// For each line of the source that is reported, all that is said of it.
std::map<int, std::string> by_line(const std::string& report, const std::regex& place) {
  std::map<int, std::string> lines;
  for (const std::string_view view : split_lines(report)) {
    const std::string row(view);
    if (std::smatch found; std::regex_search(row, found, place)) lines[std::stoi(found[1])] += row;
  }
  return lines;
}

std::map<int, std::string> findings(const Finished& finished) {
  return by_line(finished.errors, std::regex(R"(^input\.cl:(\d+): )"));
}

TEST(Check, ReportsEachFaultAtItsLineAndNothingElse) {
  const std::string source = read_file(kFaulty);
  for (const char* chip : {"cedar", "cayman"}) {
    const Finished finished = r600cl({"check", "--chip", chip, kRunner, kFaulty});
    EXPECT_EQ(finished.status, 3);
    std::map<int, std::string> found = findings(finished);
    int number = 0;
    for (const std::string_view line : split_lines(source)) {
      const size_t mark = line.find("//! ");
      ++number;
      if (mark == line.npos) {
        EXPECT_EQ(found[number], "") << chip;
      } else {
        EXPECT_THAT(found[number], HasSubstr(std::string(line.substr(mark + 4)))) << chip;
      }
    }
  }
}

TEST(Check, FindsAllThatOclgrindDoes) {
  const std::map<int, std::string> ours = findings(r600cl({"check", kRunner, kFaulty}));
  const Finished finished = run_command(
      {"-u", "OCL_ICD_VENDORS", "oclgrind", "--data-races", "--uninitialized", "--max-errors",
       "100000", "--num-threads", "1", "--build-options", "-cl-opt-disable", kRunner, kFaulty});
  EXPECT_EQ(finished.status, 0);
  const auto theirs = by_line(finished.errors, std::regex(R"(At line (\d+) .*of input\.cl)"));
  EXPECT_GE(theirs.size(), 20U);
  const std::string source = read_file(kFaulty);
  for (const auto& [line, _] : theirs) {
    const std::string_view text = split_lines(source).at(line - 1);
    EXPECT_TRUE(ours.contains(line) || text.find("//~") != text.npos) << text;
  }
}

TEST(Check, ReportsNothingOnCorrectKernels) {
  for (const char* chip : {"cedar", "cayman"}) {
    const Finished finished =
        r600cl({"check", "--chip", chip, kRunner, source_path("tests/tools/check/correct.cl")});
    EXPECT_EQ(finished.status, 0);
    EXPECT_EQ(finished.errors, "r600cl: no faults in 14 launches\n");
    EXPECT_EQ(finished.output, "exponent 1\n");
  }
}

TEST(Check, LeavesTheWorkloadsRightAndReportsNothing) {
  const Finished finished = r600cl({"check", build_path("tests/run_workloads"), "1", "sgemm",
                                    "stencil", "scan", "histogram", "bitonic", "fft", "random64"});
  EXPECT_EQ(finished.status, 0) << finished.output;
  EXPECT_THAT(finished.errors, HasSubstr("no faults in 7 launches"));
}

TEST(Check, LeavesHardAndRandomKernelsRightAndReportsNothing) {
  const std::string random = build_path("tests/random_kernels");
  const Finished plain =
      run_command({"OCL_ICD_VENDORS=" + build_path("vendors/r600cl.icd"), "R600CL_DEVICE=sim:cedar",
                   "R600CL_CACHE_DIR=" + build_path("tests/cache"), random, "0", "3"});
  const Finished checked = r600cl({"check", random, "0", "3"});
  EXPECT_EQ(checked.errors, "r600cl: no faults in 3 launches\n");
  EXPECT_EQ(checked.output, plain.output);

  const Finished hard =
      r600cl({"check", build_path("tests/programs_test"), "--gtest_filter=Hard*"});
  EXPECT_EQ(hard.status, 0) << hard.output;
  EXPECT_THAT(hard.errors, ContainsRegex("no faults in [1-9][0-9]+ launches"));
}

TEST(Check, SaysSoIfThereWasNothingToCheck) {
  expect_failure(r600cl({"check", "true"}), 0, "nothing was checked");
}

class CheckOneKernel : public testing::Test {
 protected:
  CheckOneKernel() {
    write_file(source,
               "kernel void k(global int* out) {\n"
               "  out[get_global_id(0) + 3] = 1;\n"
               "}\n");
  }

  TemporaryDirectory folder;
  std::string source = folder / "k.cl";
};

TEST_F(CheckOneKernel, CountsRepeatsAcrossProcesses) {
  const Finished finished =
      r600cl({"check", "sh", "-c", R"("$0" "$1"; "$0" "$1"; exit 7)", kRunner, source});
  EXPECT_EQ(finished.status, 3);
  EXPECT_EQ(finished.errors,
            "input.cl:2: error: in kernel 'k', work-item (125): out-of-bounds write of 4 bytes at "
            "offset 512 of argument 'out', which has 512 bytes\n"
            "    2 | out[get_global_id(0) + 3] = 1;\n"
            "      (6 times in all)\n"
            "r600cl: 1 fault in 2 launches\n");
}

TEST_F(CheckOneKernel, ReportsWhatItFoundBeforeItWasTerminated) {
  const char* script = R"("$0" "$1"; kill -TERM $PPID; exec sleep 60)";
  expect_failure(r600cl({"check", "sh", "-c", script, kRunner, source}), 3, "1 fault in 1 launch");
}

TEST_F(CheckOneKernel, OverridesTheSettingsOfTheProgram) {
  expect_failure(r600cl({"check", "env", "R600CL_DEVICE=drm", "R600CL_SIM_STRICT=1",
                         "R600CL_BACKEND=llvm", kRunner, source}),
                 3, "1 fault in 1 launch");
}

TEST_F(CheckOneKernel, KeepsTheLinesOfLinkedAndReloadedPrograms) {
  for (const char* way : {"binary", "linked"}) {
    expect_failure(r600cl({"check", kRunner, source, way}, {"R600CL_CACHE_DIR="}), 3,
                   "input.cl:2: error: in kernel 'k', work-item (125)");
  }
}

TEST_F(CheckOneKernel, LeavesNeitherChecksNorSourceInABinary) {
  const std::string binary = folder / "k.bin";
  r600cl({"check", build_path("bin/r600cl"), "compile", "-o", binary, source});
  EXPECT_THAT(read_file(binary), Not(HasSubstr("get_global_id(0)")));
  EXPECT_THAT(read_file(binary), Not(HasSubstr("k.cl")));
  const std::string listing = r600cl({"disassemble", binary}).output;
  EXPECT_THAT(listing, HasSubstr("STORE_RAW"));
  EXPECT_THAT(listing, Not(HasSubstr("CMPXCHG")));
}

}  // namespace
}  // namespace r600cl::test
