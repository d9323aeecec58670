// Program binaries that earlier releases made: vN-CHIP.bin is of format N. Never replace one.
//
// All are of one source, which `strings` shows in those of format 1. It needs the options -DSCALE=3
// and -I tables, and a file tables/primes.h that now exists nowhere else. vN-cedar-object.bin is
// what clCompileProgram made of it.
#include <numeric>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/binary/container.h"
#include "tests/harness/files.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

constexpr std::array kChips{"cedar", "cayman"};  // in the order of the devices

class StoredBinary : public testing::TestWithParam<u32> {
 protected:
  static std::string stored(size_t chip) {
    return read_file(
        source_path(fmt::format("tests/compiler/stored/v{}-{}.bin", GetParam(), kChips.at(chip))));
  }
};

cl_int load(const Session& cl, const std::string& binary, Program& program) {
  const cl_device_id device = cl.device();
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const u8*>(binary.data());
  cl_int status = 1, error = 1;
  program =
      Program(clCreateProgramWithBinary(cl.context(), 1, &device, &size, &bytes, &status, &error));
  EXPECT_EQ(status, error);
  return error;
}

void expect_mirror(const Session& cl, cl_program program) {
  constexpr u32 kItems = 128, kGroup = 64, kBias = 1000;
  constexpr std::array<u32, 4> kPrimes{2, 3, 5, 7};
  std::vector<u32> input(kItems), expected(kItems);
  std::iota(input.begin(), input.end(), 10);
  for (u32 i = 0; i < kItems; ++i) {
    const u32 mirrored = input[i ^ (kGroup - 1)];
    expected[i] = mirrored * 3 + kPrimes[mirrored % 4] + kBias;
  }

  const Buffer data = cl.buffer(input);
  cl.launch(Kernel(create(clCreateKernel, program, "mirror")), {kItems}, {kGroup}, data,
            LocalBytes{kGroup * sizeof(u32)}, kBias);
  EXPECT_EQ(cl.read<u32>(data), expected);
}

TEST_P(StoredBinary, LoadsAndRuns) {
  for (size_t chip = 0; chip < kChips.size(); ++chip) {
    const Session cl(find_devices().at(chip));
    Program program;
    ASSERT_EQ(load(cl, stored(chip), program), CL_SUCCESS) << kChips[chip];
    ASSERT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_SUCCESS)
        << query<std::string>(clGetProgramBuildInfo, program, cl.device(), CL_PROGRAM_BUILD_LOG);
    expect_mirror(cl, program);
  }
}

TEST(StoredObject, LinksAndRuns) {
  const Session cl;
  Program object;
  ASSERT_EQ(load(cl, read_file(source_path("tests/compiler/stored/v2-cedar-object.bin")), object),
            CL_SUCCESS);
  const cl_program input = object;
  expect_mirror(cl, Program(create(clLinkProgram, cl.context(), 0, nullptr, "", 1, &input, nullptr,
                                   nullptr)));
}

TEST_P(StoredBinary, IsRefusedByAnotherChip) {
  Program program;
  EXPECT_EQ(load(Session(find_devices().at(0)), stored(1), program), CL_INVALID_BINARY);
  EXPECT_EQ(load(Session(find_devices().at(1)), stored(0), program), CL_INVALID_BINARY);
}

TEST_P(StoredBinary, IsRefusedWithAnyByteChangedOrCutOff) {
  const Session cl;
  const std::string whole = stored(0);
  Program program;
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string damaged = whole;
    damaged[at] = static_cast<char>(damaged[at] ^ 1 << at % 8);
    ASSERT_EQ(load(cl, damaged, program), CL_INVALID_BINARY) << at;
    if (at > 0) ASSERT_EQ(load(cl, whole.substr(0, at), program), CL_INVALID_BINARY) << at;
  }
}

INSTANTIATE_TEST_SUITE_P(Format, StoredBinary, testing::Range(1U, compiler::kFormatVersion + 1),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace r600cl::test
