// One process with this driver, PoCL, Mesa and Oclgrind, three of which bring an LLVM of their own.
#include <filesystem>

#include <gtest/gtest.h>

#include "tests/harness/files.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

TEST(Coexistence, OneProcessListsAndUsesFourDrivers) {
  const TemporaryDirectory vendors;
  std::filesystem::copy(build_path("vendors/r600cl.icd"), vendors.path());
  std::filesystem::copy("/etc/OpenCL/vendors/pocl.icd", vendors.path());
  std::filesystem::copy("/etc/OpenCL/vendors/mesa.icd", vendors.path());
  write_file(vendors / "oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so\n");
  setenv("OCL_ICD_VENDORS", vendors.path().c_str(), 1);

  for (const char* platform : {"r600cl", "Portable", "Clover", "Oclgrind", "r600cl"}) {
    const Session cl(find_devices(platform).front());
    const Buffer out = cl.buffer(std::vector<u32>{1, 2, 3, 4});
    const char* source = "kernel void k(global uint* p, uint n) { p[get_global_id(0)] *= n; }";
    cl.launch(cl.kernel(source, "k"), {4}, {4}, out, 3U);
    EXPECT_EQ(cl.read<u32>(out), (std::vector<u32>{3, 6, 9, 12})) << platform;
  }
}

}  // namespace
}  // namespace r600cl::test
