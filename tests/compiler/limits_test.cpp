// Programs that ask for too much get a log, and leave the next build unharmed.
#include <sys/resource.h>

#include "compiler/abi/abi.h"
#include "tests/compiler/builds.h"
#include "tests/harness/sanitizers.h"

namespace r600cl::compiler {
namespace {

// A0 to A`depth`, each from `pattern` with its own number and the one before.
std::string doubling(std::string first, const char* pattern, int depth) {
  for (int i = 1; i <= depth; ++i) first += fmt::format(fmt::runtime(pattern), i, i - 1);
  return first;
}

const std::string kStatementBomb =
    doubling("#define A0 out[0] += out[1];\n", "#define A{0} A{1} A{1}\n", 40) + kernel_with("A40");
const std::string kTokenBomb =
    doubling("#define A0(x) x x\n", "#define A{0}(x) A{1}(A{1}(x))\n", 9) + kernel_with("A9(;)");

std::string log_with(const char* setting, const std::string& source) {
  const test::TemporaryDirectory folder;
  test::write_file(folder / "k.cl", source);
  const test::Finished finished =
      test::run_command({setting, test::build_path("bin/r600cl"), "compile", folder / "k.cl"});
  EXPECT_EQ(finished.status, 1);
  return finished.errors;
}

TEST(Limits, OfTimeCanBeSet) {
  EXPECT_THAT(log_with("R600CL_BUILD_SECONDS=1", kStatementBomb),
              HasSubstr("ran out of time while translating and optimising the source; "
                        "R600CL_BUILD_SECONDS sets the limit, now 1"));
}

TEST(Limits, OfMemoryCanBeSet) {
  if (test::kSanitized) GTEST_SKIP() << "a sanitizer's shadow memory is beyond any limit";
  EXPECT_THAT(log_with("R600CL_BUILD_MEMORY_MB=200", kTokenBomb),
              HasSubstr("R600CL_BUILD_MEMORY_MB sets the limit, now 200"));
}

TEST(Limits, StopMacrosThatExpandToNothing) {
  const std::string macros =
      doubling("#define DROP(x)\n#define A0 DROP(" + repeated("x ", 1000) + ")\n",
               "#define A{0} A{1} A{1}\n", 60);
  EXPECT_THAT(failure_of(macros + kernel_with("A60")), HasSubstr("more than 30 million tokens"));
}

TEST(Limits, StopExtremeNesting) {
  EXPECT_THAT(failure_of(kernel_with(repeated("{", 100'000))), HasSubstr("nesting level"));
  EXPECT_THAT(failure_of(kernel_with("out[0] = " + repeated("~", 1'000'000) + "1;")),
              HasSubstr("nested too deeply"));
  EXPECT_THAT(failure_of("#include __FILE__\n"), HasSubstr("nested too deeply"));
  program_of(kSmallKernel);
}

TEST(Limits, StopInliningBeforeItStarts) {
  const std::string functions = doubling("int f0(int x) { return x * x + 1; }\n",
                                         "int f{0}(int x) {{ return f{1}(f{1}(x)); }}\n", 60);
  EXPECT_THAT(failure_of(functions + kernel_with("out[0] = f60(out[0]);")),
              HasSubstr("with its calls inlined"));
}

TEST(Limits, BoundWhatAPragmaUnrolls) {
  for (const char* loop : {"#pragma unroll\nfor (int i = 0; i < 100000000; ++i)",
                           "#pragma unroll 100000000\nfor (int i = 0; i < out[1]; ++i)"}) {
    const Program program = program_of(
        kernel_with(fmt::format("uint x = out[0];\n{} x = x * x + i;\nout[0] = x;", loop)));
    EXPECT_LT(program.kernels[0].variants[0].counts.alu_slots, 1000) << loop;
  }
}

TEST(Limits, BoundWhatNestedPragmasUnroll) {
  const Program program = program_of(kernel_with(
      "uint x = out[0];\n" + repeated("#pragma unroll 200\nfor (int i = 0; i < out[1]; ++i)\n", 5) +
      "x = x * x + i;\nout[0] = x;"));
  EXPECT_LT(program.kernels[0].variants[0].counts.alu_slots, 10'000);
}

TEST(Limits, RefuseHugeArrays) {
  const char* use = "a[out[0]] = 1; out[0] = a[out[1]];";
  EXPECT_THAT(failure_of(kernel_with(fmt::format("int a[500000000] = {{1}}; {}", use))),
              HasSubstr("private memory"));
  EXPECT_THAT(failure_of(kernel_with(fmt::format("local int a[8193]; {}", use))),
              HasSubstr("needs 32772 bytes of local memory; the device has 32768"));
  EXPECT_THAT(failure_of("constant int a[500000000] = {1};\n" + kernel_with("*out = a[*out];")),
              HasSubstr("__constant data is larger than 16 MiB"));
  EXPECT_THAT(failure_of("typedef struct { int a[100000]; } S; kernel void k(S s) {}"),
              HasSubstr("pass large data in a buffer"));
}

TEST(Limits, LetTheLargestArgumentListThrough) {
  std::string source = "kernel void k(char last";
  for (u32 i = 1; i < kMaxValueBytes; ++i) source += fmt::format(", char c{}", i);
  EXPECT_EQ(program_of(source + ") {}").kernels[0].arguments.size(), kMaxValueBytes);
}

TEST(Limits, AreReportedForTheFirstKernelThatPassesOne) {
  std::string source;
  for (int i = 0; i < 12; ++i) {
    source += fmt::format(
        "kernel void k{}(global int* out) {{ int a[{}]; a[out[0]] = 1; *out = a[out[1]]; }}\n", i,
        i < 5 ? 100 : 1'000'000);
  }
  EXPECT_THAT(failure_of(source), HasSubstr("in kernel 'k5': it needs"));
}

TEST(LongLimits, LetManyKernelsThrough) {
  constexpr size_t kKernels = 700;
  std::string source;
  for (size_t i = 0; i < kKernels; ++i) {
    source += fmt::format(
        "kernel void k{0}(global float4* v) {{ size_t i = get_global_id(0); "
        "v[i] = pow(sin(v[i]), v[i] + {0}); }}\n",
        i);
  }
  EXPECT_EQ(program_of(source).kernels.size(), kKernels);
}

TEST(LongLimits, AsTheyComeStopBombsWithinTwoGibibytes) {
  for (const std::string& bomb : {kStatementBomb, kTokenBomb}) {
    EXPECT_THAT(failure_of(bomb), HasSubstr("error: "));
    program_of(kSmallKernel);
  }
  rusage workers{};
  getrusage(RUSAGE_CHILDREN, &workers);
  EXPECT_LE(workers.ru_maxrss * kKiB, 2 * kGiB);
}

}  // namespace
}  // namespace r600cl::compiler
