// Objects and their headers, and modules as other versions of Clang make them.
#include "compiler/binary/container.h"
#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

std::vector<u8> object_of(std::string_view source, std::vector<IncludedFile> headers = {}) {
  BuildResult result = compile_object(source, "", kChip, std::move(headers));
  if (!result.ok()) throw std::runtime_error(result.log);
  return std::move(result.binary);
}

Program linked(const std::vector<std::vector<u8>>& objects) {
  const std::vector<std::span<const u8>> binaries(objects.begin(), objects.end());
  const BuildResult result = link(binaries, "", kChip);
  if (!result.ok()) throw std::runtime_error(result.log);
  return *result.program;
}

const std::string kOldKernel = "kernel void old(global int* out) { *out = 7 / *out; }\n";

// Before Clang 21 a kernel holds its own body. This is kOldKernel.
std::vector<u8> object_of_clang_19() {
  const test::TemporaryDirectory folder;
  test::write_file(folder / "old.ll", R"(
    target triple = "spir"
    target datalayout = "e-p:32:32-i64:64-v16:16-v24:32-v32:32-v48:64-v96:128-v192:256-v256:256-v512:512-v1024:1024-G1-n32:64"
    define spir_kernel void @old(ptr addrspace(1) %out) !kernel_arg_name !1 !kernel_arg_type !2
        !kernel_arg_base_type !2 !kernel_arg_access_qual !3 !kernel_arg_type_qual !4 {
      %divisor = load i32, ptr addrspace(1) %out
      %quotient = sdiv i32 7, %divisor
      store i32 %quotient, ptr addrspace(1) %out
      ret void
    }
    !llvm.module.flags = !{!0}
    !0 = !{i32 7, !"r600cl.optimize", i32 1}
    !1 = !{!"out"}
    !2 = !{!"int*"}
    !3 = !{!"none"}
    !4 = !{!""})");
  test::run_command({"llvm-as-22", folder / "old.ll"});
  return write_binary({.identity = "another compiler",
                       .recipe = {.family = kChip,
                                  .modules = {test::read_file(folder / "old.bc")},
                                  .type = BinaryType::Object},
                       .program = Program()});
}

std::vector<u32> code_of(const Program& program, std::string_view name) {
  return program.find_kernel(name)->variants.front().code;
}

TEST(Headers, FindEachOtherByRelativePaths) {
  EXPECT_EQ(
      linked({object_of("#include \"sub/a.h\"\n#include <b.h>\n" +
                            kernel_with("out[get_global_id(0)] = A + B + C;"),
                        {{"sub/a.h", "#include \"c.h\"\n#include \"../b.h\"\nenum { A = B / 2 };"},
                         {"sub/c.h", "enum { C = 4 };"},
                         {"b.h", "#pragma once\nenum { B = 2 };"}})}),
      program_of(kSmallKernel));
}

TEST(KernelsOfClang19, HaveTheirDivisorsGuardedToo) {
  EXPECT_EQ(code_of(linked({object_of_clang_19()}), "old"), code_of(program_of(kOldKernel), "old"));
}

TEST(KernelsOfClang19, CanBeCalledByLaterKernels) {
  const std::string caller = kernel_with("old(out + 1);");
  const std::vector<u32> expected = code_of(program_of(kOldKernel + caller), "k");
  // Through the first, the kernel itself is called, as Clang 19 does.
  for (const char* declaration : {"void old(global int*);", "kernel void old(global int*);"}) {
    EXPECT_EQ(code_of(linked({object_of_clang_19(), object_of(declaration + caller)}), "k"),
              expected)
        << declaration;
  }
}

TEST(Kernels, MayBeMarkedAsUsedOrAnnotated) {
  for (const char* attribute : {"used", "annotate(\"note\")"}) {
    EXPECT_EQ(program_of(fmt::format("__attribute__(({})) {}", attribute, kSmallKernel)),
              program_of(kSmallKernel));
  }
}

}  // namespace
}  // namespace r600cl::compiler
