// clinfo, clpeak and the examples, whose output says more than their exit status.
#include <regex>

#include <gmock/gmock.h>

#include "tests/harness/files.h"

namespace r600cl::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;
using testing::Not;

std::string output_of(const std::vector<std::string>& command) {
  const Finished finished = run_command(command);
  EXPECT_EQ(finished.status, 0) << finished.output;
  EXPECT_EQ(finished.errors, "");
  return finished.output;
}

// Checks that each "name : value" line of clpeak's has a positive number, and counts them.
int clpeak_figures(const std::vector<std::string>& command) {
  const std::string output = output_of(command);
  EXPECT_THAT(output, Not(HasSubstr("skipped")));
  const std::regex line(R"(\n +(float|int|enqueue|memcpy|Kernel launch)[^:\n]*: (.*))");
  int count = 0;
  for (std::sregex_iterator match(output.begin(), output.end(), line), end; match != end; ++match) {
    EXPECT_GT(std::stod(match->str(2)), 0) << match->str();
    ++count;
  }
  return count;
}

TEST(Clinfo, DescribesTheDeviceWithNoError) {
  const std::string output = output_of({"clinfo"});
  EXPECT_THAT(output, ContainsRegex("Platform Name +r600cl"));
  EXPECT_THAT(output, ContainsRegex("Device Name +AMD [A-Z]+"));
  EXPECT_THAT(output, ContainsRegex("Preferred work group size multiple \\(kernel\\) +(32|64)"));
  EXPECT_THAT(output, Not(ContainsRegex("<[^\n]*error")));
}

TEST(Example, WidensAnImage) {
  EXPECT_THAT(output_of({build_path("examples/widen_image")}), HasSubstr("pixels verified"));
}

// clpeak never looks at results, and has no setting that shrinks its work.
TEST(LongClpeak, GivesANumberOnEveryLine) {
  EXPECT_EQ(clpeak_figures({"R600CL_SIM_STRICT=0", "clpeak"}), 29);
}

}  // namespace
}  // namespace r600cl::test
