// A copy of the driver that has no compiler beside it.
#include <filesystem>

#include <gmock/gmock.h>

#include "tests/harness/files.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

namespace fs = std::filesystem;

TEST(MissingCompiler, IsNamedAndStopsNeitherBinariesNorLaterBuilds) {
  const char* source = "kernel void k(global uint* out) { *out = 7; }";
  const TemporaryDirectory folder;
  write_file(folder / "k.cl", source);
  const std::string tool = build_path("bin/r600cl");
  ASSERT_EQ(
      run_command({tool, "compile", "--chip=cedar", "-o", folder / "k", folder / "k.cl"}).status,
      0);

  fs::create_directory(folder / "r600cl");
  fs::copy_file(build_path("lib/r600cl/libr600cl.so"), folder / "r600cl/libr600cl.so");
  write_file(folder / "copy.icd", folder / "r600cl/libr600cl.so");
  setenv("OCL_ICD_VENDORS", (folder / "copy.icd").c_str(), 1);
  setenv("R600CL_CACHE_DIR", "", 1);

  const Session cl;
  const cl_device_id device = cl.device();
  const auto result_of = [&](cl_program program) {
    check(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr));
    const Buffer out = cl.buffer(4);
    cl.launch(Kernel(create(clCreateKernel, program, "k")), {1}, {}, out);
    return cl.read<u32>(out).front();
  };

  const Program program(create(clCreateProgramWithSource, cl.context(), 1, &source, nullptr));
  EXPECT_EQ(clBuildProgram(program, 0, nullptr, "", nullptr, nullptr), CL_COMPILER_NOT_AVAILABLE);
  EXPECT_THAT(query<std::string>(clGetProgramBuildInfo, program, device, CL_PROGRAM_BUILD_LOG),
              testing::HasSubstr(folder / "r600cl/r600cl-compiler: No such file"));

  const std::string binary = read_file(folder / "k");
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const u8*>(binary.data());
  const Program loaded(
      create(clCreateProgramWithBinary, cl.context(), 1, &device, &size, &bytes, nullptr));
  EXPECT_EQ(result_of(loaded), 7);

  fs::create_symlink(build_path("lib/r600cl/r600cl-compiler"), folder / "r600cl/r600cl-compiler");
  EXPECT_EQ(result_of(program), 7);
}

}  // namespace
}  // namespace r600cl::test
