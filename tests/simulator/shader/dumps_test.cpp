// Machine code that LLVM compiled for Mesa's users, and what its sources say that it computes.
#include <sstream>

#include <gtest/gtest.h>

#include "tests/harness/files.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

std::vector<u32> words_of(const std::string& name) {
  std::vector<u32> words;
  std::istringstream lines(read_file(source_path("tests/data/dumps/" + name + ".txt")));
  for (std::string line; std::getline(lines, line);) {
    std::istringstream fields(line);
    for (u32 word = 0; fields >> std::hex >> word;) words.push_back(word);
  }
  return words;
}

class Dumps : public testing::TestWithParam<std::tuple<const char*, bool>> {
 protected:
  // Both arguments are pointers: to a struct, and to an int that starts as 7.
  u32 run_on_struct(const std::string& name, u32 first_field) {
    rig_.dispatch = {.gprs = 2, .stack_entries = 1};
    rig_.constants[9] = 256;
    rig_.constants[10] = 512;
    rig_.memory[64] = first_field;
    rig_.memory[65] = 42;
    rig_.memory[128] = 7;
    EXPECT_EQ(describe(rig_.run(words_of(name))), "finished");
    return rig_.memory[128];
  }

  Rig rig_{std::get<0>(GetParam()), std::get<1>(GetParam())};
};

TEST_P(Dumps, StructFieldCopyWritesOneOnlyFor42) {
  EXPECT_EQ(run_on_struct("bug64600-struct_field_copy", 42), 1);
  EXPECT_EQ(run_on_struct("bug64600-struct_field_copy", 41), 7);
}

TEST_P(Dumps, StructExtractFieldCopiesTheFirstInt) {
  EXPECT_EQ(run_on_struct("bug64600-struct_extract_field", 0xC0FFEE), 0xC0FFEE);
}

TEST_P(Dumps, ConvertC3C4WidensEachPixelAndChangesNothingElse) {
  constexpr u32 kTo = 73728, kColumns = 21, kRows = 15, kStep = 24;
  const std::vector<u32> code = words_of("bug77907-convertC3C4");
  rig_.dispatch = {.gprs = 33, .stack_entries = 2};
  u32 size = 256;
  if (rig_.chip.wave_lanes == 32) {
    // The launch in the bug's log needs more registers than the chip has.
    EXPECT_EQ(rig_.work_groups(1, size).run(code).violation.value().rule,
              hw::Rule::LaunchResources);
    size = 128;
  }
  rig_.constants = {256 / size, 1, 1,   256,      1,     1,     size, 1,
                    1,          0, kTo, kColumns, kRows, kStep, 314,  0};
  rig_.memory.resize(20000);
  for (u32 i = 0; u32& dword : rig_.memory) dword = ++i * 2654435761U;

  std::vector<u32> expected = rig_.memory;
  auto* bytes = reinterpret_cast<u8*>(expected.data());
  for (u32 pixel = 0; pixel < kColumns * kRows; ++pixel) {
    u8* to = bytes + kTo + 8 * (kStep * (pixel / kColumns) + pixel % kColumns);
    std::fill_n(std::copy_n(bytes + 6 * pixel, 6, to), 2, 0);
  }
  EXPECT_EQ(describe(rig_.work_groups(256 / size, size).run(code)), "finished");
  EXPECT_EQ(rig_.memory, expected);
}

INSTANTIATE_TEST_SUITE_P(, Dumps,
                         testing::Combine(testing::Values("cedar", "cypress"), testing::Bool()));

}  // namespace
}  // namespace r600cl::test
