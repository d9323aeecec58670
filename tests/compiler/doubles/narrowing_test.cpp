// Programs that mean floats, but whose literals lack a suffix.
#include <cmath>
#include <random>

#include <CL/cl_r600cl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using testing::HasSubstr;
using testing::Not;

// `body` sets r from the floats x and y and the int n.
std::string source_of(const std::string& body) {
  return "kernel void k(global float* first, global const float* second, int n) {"
         "  const float x = first[get_global_id(0)], y = second[get_global_id(0)];"
         "  float r; " +
         body + "; first[get_global_id(0)] = r; }";
}

std::string listing_of(const Session& cl, const Kernel& kernel) {
  const auto ask =
      reinterpret_cast<clGetKernelCodeInfoR600CL_fn>(clGetExtensionFunctionAddressForPlatform(
          query<cl_platform_id>(clGetDeviceInfo, cl.device(), CL_DEVICE_PLATFORM),
          "clGetKernelCodeInfoR600CL"));
  return query<std::string>(ask, kernel.get(), cl.device(), size_t{0},
                            CL_KERNEL_CODE_DISASSEMBLY_R600CL);
}

// Returns the kernel's disassembly.
std::string expect_same(const std::string& body, float (*reference)(double x, double y, int n)) {
  constexpr int kN = 123'456'789;
  std::mt19937 random;
  std::vector<float> x(2048), y(x.size());
  for (auto* values : {&x, &y}) {
    for (float& value : *values) value = std::uniform_real_distribution(-9.0F, 9.0F)(random);
  }
  x[0] = 0.1F;
  const Session cl;
  const Kernel kernel = cl.kernel(source_of(body), "k");
  const Buffer first = cl.buffer(x);
  cl.launch(kernel, {x.size()}, {}, first, cl.buffer(y), kN);
  std::vector<float> expected;
  for (size_t i = 0; i < x.size(); ++i) expected.push_back(reference(x[i], y[i], kN));
  EXPECT_TRUE(cl.read<float>(first) == expected) << body;
  return listing_of(cl, kernel);
}

#define SAME_AS_ON_HOST(expression)                                                              \
  expect_same("r = " #expression,                                                                \
              []([[maybe_unused]] double x, [[maybe_unused]] double y, [[maybe_unused]] int n) { \
                using namespace std;                                                             \
                return static_cast<float>(expression);                                           \
              })

const auto kHasNoDoubles = Not(testing::ContainsRegex("_64|FLT64"));

TEST(Narrowing, ComputesInFloatWhatComesOutTheSame) {
  EXPECT_THAT(SAME_AS_ON_HOST(x * 0.5 + y), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(1.0 - x), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(x > 0.1 ? 0.3 : y * 3.0), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(fmin(fabs(floor(x * 1.0)), 2.1)), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(n * 0.25), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST((n & 255) + 0.5), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST((int)ceil((double)x)), kHasNoDoubles);
}

TEST(Narrowing, KeepsDivisionsAndRootsCorrectlyRounded) {
  EXPECT_THAT(SAME_AS_ON_HOST(1.0 / x), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(sqrt(fabs((double)x))), kHasNoDoubles);
  EXPECT_THAT(SAME_AS_ON_HOST(x / 255.0), Not(HasSubstr("RECIP")));
}

TEST(Narrowing, DoesNotTakeAFloatDivisionForADoubleOne) {
  expect_same("first[get_global_id(0)] = x / 3.0f; mem_fence(CLK_GLOBAL_MEM_FENCE); r = x / 3.0",
              [](double x, double, int) { return static_cast<float>(x / 3); });
  expect_same("r = x / y; if (n > 0) r = (double)x / y",
              [](double x, double y, int) { return static_cast<float>(x / y); });
}

TEST(Narrowing, LeavesTheFloatDivisionsOfAnotherKernelAlone) {
  const Session cl;
  const std::string floats = source_of("r = (x > 1 ? y / x : x / y) + -x / -n");
  const std::string doubles = "kernel void other(global float* p) { *p /= 3.0; }";
  EXPECT_EQ(listing_of(cl, cl.kernel(doubles + floats, "k")),
            listing_of(cl, cl.kernel(floats, "k")));
}

// The ALU would flush them.
TEST(Narrowing, MakesNoDenormalConstants) {
  SAME_AS_ON_HOST((float)(x * 0x1p100) * 0x1p-127);
  SAME_AS_ON_HOST((float)(x * 0x1p100) / 0x1p127);
  SAME_AS_ON_HOST((float)(x * 0x1p-110) + 0x1p-127);
  SAME_AS_ON_HOST(0x1p-130 / (float)(x * 0x1p-100));
  SAME_AS_ON_HOST((float)floor(x) >= 0x1p-130);
  SAME_AS_ON_HOST((float)floor(x) == 0x1p-130);
}

TEST(Narrowing, SeesThroughLoops) {
  EXPECT_THAT(expect_same("double most = 0.5; for (int i = 0; i < n % 7 + 2; ++i) {"
                          "  most = most < x + i ? x + i : most; } r = most",
                          [](double x, double, int n) {
                            return std::max(0.5F, static_cast<float>(x + (n % 7 + 1)));
                          }),
              kHasNoDoubles);
}

TEST(Narrowing, LeavesWhatWouldRoundDifferently) {
  SAME_AS_ON_HOST(x * 0.1);
  SAME_AS_ON_HOST(x + 1.0 + y);
  SAME_AS_ON_HOST(n + 0.5 * floor(x));
  SAME_AS_ON_HOST(x * 3.0 > y ? x * 3.0 - 1.0 : 0.0);
}

// These are errors if the literal is a double.
TEST(Literals, AreFloatsInAProgramThatBuildsOnlySo) {
  const Session cl;
  const std::string careless = "r = ((float4)x * 0.1).w + clamp(y, 0.0, 0.0)";
  expect_same(careless, [](double x, double, int) { return static_cast<float>(x) * 0.1F; });
  EXPECT_THROW(cl.program(source_of("double d = 0.1; " + careless + " + d")), OpenClError);
}

TEST(ProgramsOfFloats, BuildAsOnAChipWithoutDoubles) {
  const Session cl;
  for (const char* body : {"r = sqrt(2)", "r = sqrt(n)", "r = pow(2, n)", "r = fmax(n, 0)",
                           "r = 0; vstore_half(0, 0, (global half*)second)"}) {
    EXPECT_NO_THROW(cl.program(source_of(body))) << body;
  }
  const Program program =
      cl.program("#ifdef cl_khr_fp64\ndouble same(double x) { return x; }\n#endif\n" +
                 source_of("r = ((float4)x * 0.5).w"));
  EXPECT_THAT(
      query<std::string>(clGetProgramBuildInfo, program.get(), cl.device(), CL_PROGRAM_BUILD_LOG),
      HasSubstr("without doubles, as it fails with them: input.cl:4:"));
}

TEST(ProgramsOfFloats, CompileAndLinkAsOnAChipWithoutDoubles) {
  const Session cl;
  const char* source = "kernel void k(global float* out, int n) { *out = fmax(n, 0); }";
  const Program object(clCreateProgramWithSource(cl.context(), 1, &source, nullptr, nullptr));
  cl_program input = object.get();
  ASSERT_EQ(clCompileProgram(input, 0, nullptr, "", 0, nullptr, nullptr, nullptr, nullptr),
            CL_SUCCESS);
  const Program linked(
      clLinkProgram(cl.context(), 0, nullptr, "", 1, &input, nullptr, nullptr, nullptr));
  const Buffer out = cl.buffer(std::vector<float>(1));
  cl.launch(Kernel(clCreateKernel(linked.get(), "k", nullptr)), {1}, {}, out, 7);
  EXPECT_EQ(cl.read<float>(out)[0], 7);
}

std::string failure_of(const std::string& source) {
  try {
    Session().program(source);
  } catch (const OpenClError& error) {
    return error.what();
  }
  return "";
}

TEST(ProgramsOfDoubles, FailWithTheirOwnErrors) {
  EXPECT_THAT(failure_of(source_of("double d = x; r = d + missing")),
              testing::AllOf(HasSubstr("'missing'"), Not(HasSubstr("cl_khr_fp64"))));
}

TEST(ProgramsOfDoubles, AlwaysSeeTheirFeatureMacroInOpenClC3) {
  const std::string source = "#ifdef __opencl_c_fp64\n#error\n#endif\nkernel void k() {}";
  const Session cl;
  EXPECT_THROW(cl.program(source, "-cl-std=CL3.0"), OpenClError);
  EXPECT_NO_THROW(cl.program(source, "-cl-std=CL3.0 -cl-ext=-cl_khr_fp64"));
  // The C++ bindings pass this unasked.
  EXPECT_NO_THROW(cl.program(source_of("r = sqrt(2)"), "-cl-std=CL2.0"));
}

TEST(ProgramsOfDoubles, DoNotFallBackToFloatsInTheirArguments) {
  const std::string types =
      "#ifdef cl_khr_fp64\ntypedef double real; typedef double2 pair;\n"
      "#else\ntypedef float real; typedef float2 pair;\n#endif\n"
      "typedef struct { int n; pair values[2]; } record;\n";
  const auto with = [&](const std::string& argument) {
    return types + "kernel void k(global float* out, " + argument + ") { *out = sqrt(2); }";
  };
  for (const char* argument : {"real x", "global real* x", "record x", "constant record* x"}) {
    EXPECT_THAT(failure_of(with(argument)), HasSubstr("ambiguous")) << argument;
  }
  EXPECT_EQ(failure_of(with("float x")), "");
}

TEST(ProgramsOfFloats, AreNotParsedAgainPastHalfTheLimitOfTokens) {
  std::string macros = "#define DROP(x)\n#define A0 DROP(" + std::string(1000, '~') + ")\n";
  for (int i = 1; i <= 13; ++i) macros += fmt::format("#define A{0} A{1} A{1}\n", i, i - 1);
  EXPECT_THAT(failure_of(macros + source_of("A13 r = sqrt(2)")), HasSubstr("ambiguous"));
}

TEST(Literals, OfLongDoubleAreRefusedAsSuch) {
  EXPECT_THAT(failure_of(source_of("r = x * 0.1L")), HasSubstr("long double"));
}

TEST(Literals, AreFloatsIfAnOptionSaysSo) {
  const Session cl;
  for (const char* option : {"-cl-single-precision-constant", "-cl-ext=-cl_khr_fp64"}) {
    EXPECT_THAT(listing_of(cl, cl.kernel(source_of("r = x * 0.1"), "k", option)), kHasNoDoubles);
  }
}

}  // namespace
}  // namespace r600cl::test
