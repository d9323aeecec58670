// PBKDF2 with structs by value and by pointer, which crashed Mesa's compiler (freedesktop.org bug
// 64201).
#include <gmock/gmock.h>

#include "tests/harness/files.h"

namespace r600cl::test {
namespace {

TEST(KeyDerivation, GivesTheKeyOfTheIeeeTestVector) {
  const Finished finished = run_command({build_path("examples/wpa_keys")});
  EXPECT_EQ(finished.status, 0) << finished.errors;
  EXPECT_THAT(
      finished.output,
      testing::HasSubstr("f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e"));
}

}  // namespace
}  // namespace r600cl::test
