// What all subcommands share: help, mistakes, and running a command.
#include <csignal>

#include "support/installation.h"
#include "tests/harness/sanitizers.h"
#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

TEST(CommandLine, HasAVersionAndHelpWithExamples) {
  EXPECT_EQ(r600cl({"--version"}).output, "r600cl " + std::string(product_version()) + "\n");
  for (const std::string name :
       {"check", "compile", "devices", "disassemble", "profile", "selftest", "shim"}) {
    EXPECT_THAT(r600cl({"--help"}).output, HasSubstr("  " + name + " "));
    const Finished help = r600cl({name, "--help"});
    EXPECT_EQ(help.status, 0);
    EXPECT_THAT(help.output, HasSubstr("Examples:\n  r600cl " + name));
  }
  EXPECT_THAT(r600cl({"shim", "--help"}).output, HasSubstr("[OPTIONS] CHIP COMMAND...\n"));
}

TEST(CommandLine, MistakesHaveStatusTwo) {
  expect_failure(r600cl({}), 2, "--help");
  expect_failure(r600cl({"devcies"}), 2, "devcies");
  expect_failure(r600cl({"shim", "cedar"}), 2, "command");
  expect_failure(r600cl({"selftest", "--step", "none"}), 2, "fence, copy");
  expect_failure(r600cl({"selftest", "--step", "fence", "--json"}), 2, "excludes");
  expect_failure(r600cl({"profile", "--chp", "cedar", "true"}), 2, "--chp");
  expect_failure(r600cl({"shim", "cedar", "--skip", "true"}), 2, "--skip");
}

TEST(CommandLine, AMistypedDeviceNamesTheValidOnes) {
  for (const std::vector<std::string>& words : {std::vector<std::string>{"devices"},
                                                {"selftest"},
                                                {"compile", "/dev/null"},
                                                {"profile", "true"}}) {
    expect_failure(r600cl(words, {"R600CL_DEVICE=cayman"}), 2, "drm and sim:CHIP");
    expect_failure(r600cl(words, {"R600CL_DEVICE=sim:cedar,sim:caymn"}), 2, "sim:caymn");
  }
}

TEST(Wrappers, PassOnTheWordsAndTheStatus) {
  for (std::vector<std::string> words :
       {std::vector<std::string>{"shim", "cedar"}, {"check"}, {"profile"}, {"profile", "--"}}) {
    std::vector<std::string> missing = words;
    missing.emplace_back("/no/such/program");
    expect_failure(r600cl(missing), 127, "/no/such/program");
    if (kSanitized && words[0] == "shim") continue;

    words.insert(words.end(), {"sh", "-c", "printf '<%s>' \"$@\"; exit 7", "sh", "--json", "[a,b]",
                               "", "--", "$x y", "--help", "devices"});
    const Finished finished = r600cl(words);
    EXPECT_EQ(finished.status, 7);
    EXPECT_THAT(finished.output, HasSubstr("<--json><[a,b]><><--><$x y><--help><devices>"));
  }
}

TEST(Wrappers, PassOnATerminationAndCleanUp) {
  for (const char* subcommand : {"check", "profile"}) {
    const TemporaryDirectory folder;
    const Finished finished = r600cl({subcommand, "sh", "-c", "kill -TERM $PPID; exec sleep 60"},
                                     {"TMPDIR=" + folder.path(), "LC_ALL=C"});
    expect_failure(finished, 128 + SIGTERM, "r600cl: sh: Terminated\n");
    EXPECT_EQ(entries_in(folder.path()), 0U);
  }
}

}  // namespace
}  // namespace r600cl::test
