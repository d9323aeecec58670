#include "compiler/abi/abi.h"
#include "compiler/binary/container.h"
#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

const std::vector<u8>& sample() {
  static const BuildResult kResult = build(R"(
    constant int table[] = {5, 6, 7};
    typedef struct { char a; long b; } Pair;
    __attribute__((reqd_work_group_size(8, 2, 1)))
    kernel void k(global int* out, global const int* in, constant int* c, local int4* scratch,
                  char small, float3 vector, Pair pair) {
      local int shared[3];
      shared[in[0]] = table[in[1]];
      barrier(CLK_LOCAL_MEM_FENCE);
      out[0] = shared[c[0]];
    })",
                                           "", kChip);
  return kResult.binary;
}

TEST(Binary, DescribesItsKernels) {
  const Kernel kernel = read_binary(sample()).program->kernels.at(0);
  std::vector<std::tuple<std::string, ArgumentKind, u32, u32, bool>> arguments;
  for (const Argument& a : kernel.arguments) {
    arguments.emplace_back(a.name, a.kind, a.offset - kFirstArgumentOffset, a.size, a.written);
  }
  using enum ArgumentKind;
  EXPECT_EQ(arguments, (decltype(arguments){{"out", Global, 0, 4, true},
                                            {"in", Global, 4, 4, false},
                                            {"c", Constant, 8, 4, false},
                                            {"scratch", Local, 12, 4, false},
                                            {"small", Value, 16, 1, false},
                                            {"vector", Value, 32, 16, false},
                                            {"pair", Value, 48, 16, false}}));
  EXPECT_EQ(kernel.arguments.at(3).alignment, 16);
  EXPECT_EQ(kernel.required_work_group_size, (std::array<u32, 3>{8, 2, 1}));
  EXPECT_EQ(kernel.local_bytes, 12);
  EXPECT_TRUE(kernel.uses_constants);
}

TEST(Binary, IsReadAtAnyAlignmentAndWrittenAgainTheSame) {
  std::vector<u8> shifted = sample();
  shifted.insert(shifted.begin(), 0);
  EXPECT_EQ(write_binary(read_binary(std::span(shifted).subspan(1))), sample());
}

TEST(Binary, KeepsTextsThatHoldAZeroByte) {
  const std::string text("a\0b", 3);
  Binary binary = read_binary(sample());
  Kernel& kernel = binary.program->kernels[0];
  Argument& argument = kernel.arguments[0];
  argument.name = argument.type_name = argument.type_qualifiers = argument.access = text;
  kernel.part = Part{.description = text};
  kernel.checks = Checks{.objects = {{.name = text}}};
  EXPECT_TRUE(read_binary(write_binary(binary)) == binary);
}

TEST(Binary, KeepsAllBitsOfALoopsCycles) {
  Binary binary = read_binary(
      build("kernel void k(global int* p, int n) { for (int i = 0; i < n; ++i) p[i] = i; }", "",
            kChip)
          .binary);
  binary.program->kernels[0].variants[0].time.loops.at(0).cycles = 0x123456789A;
  EXPECT_TRUE(read_binary(write_binary(binary)) == binary);
}

TEST(Binary, IsRefusedWithAnyByteChangedOrCutOff) {
  ASSERT_EQ(check_binary(sample(), kChip), "");
  for (size_t i = 0; i < sample().size(); ++i) {
    std::vector<u8> bytes = sample();
    bytes[i] ^= 1 << i % 8;
    ASSERT_NE(check_binary(bytes, kChip), "") << i;
    ASSERT_NE(check_binary(std::span(sample()).first(i), kChip), "") << i;
  }
}

TEST(Binary, IsRefusedForAnotherChip) {
  const BuildResult result = build_from_binary(sample(), "", hw::Family::Cayman);
  EXPECT_EQ(result.status, BuildStatus::InvalidBinary);
  EXPECT_THAT(result.log, HasSubstr("is for CEDAR, not for CAYMAN"));
}

TEST(Binary, OfALaterFormatIsRefusedWithTheCause) {
  const std::span<const u8> payload = std::span(sample()).subspan(seal({}).size());
  EXPECT_EQ(seal(payload), sample());
  EXPECT_THAT(check_binary(seal(payload, kFormatVersion + 1), kChip),
              HasSubstr("from a later release"));
}

TEST(Binary, NumbersTheChipsAsEveryReleaseHas) {
  std::string names;
  for (u8 number = 0; number < 13; ++number) {
    names += fmt::format("{} ", hw::chip_of(hw::Family{number}).name);
  }
  EXPECT_EQ(
      names,
      "CEDAR REDWOOD JUNIPER CYPRESS HEMLOCK PALM SUMO SUMO2 BARTS TURKS CAICOS CAYMAN ARUBA ");
}

// From a seed that is refused, the fuzzer would never reach the reader of programs.
TEST(Binary, TheFuzzersSeedFitsTheSchema) {
  std::string seed = test::read_file(test::source_path("tests/compiler/corpus/binary/buffers"));
  seed.replace(seed.find("<this  compiler>"), identity().size(), identity());
  const Binary binary = read_binary(seal(std::vector<u8>(seed.begin(), seed.end())));
  EXPECT_FALSE(binary.program.value().kernels.at(0).variants.at(0).time.terms.empty());
}

TEST(Binary, IsRefusedIfTheRuntimeWouldWriteOutOfBounds) {
  const auto refusal = [](auto change) {
    Binary binary = read_binary(sample());
    change(binary.program->kernels[0]);
    return check_binary(write_binary(binary), kChip);
  };
  EXPECT_THAT(refusal([](Kernel& k) { k.arguments[6].size = ~0U; }), HasSubstr("argument offset"));
  EXPECT_THAT(refusal([](Kernel& k) { k.arguments[3].alignment = 0; }), HasSubstr("alignment"));
  EXPECT_THAT(refusal([](Kernel& k) { k.samplers = {{.argument = 9}}; }), HasSubstr("sampler"));
  EXPECT_THAT(refusal([](Kernel& k) { k.variants[0].assumptions = {{.dword = 40}}; }),
              HasSubstr("limit"));
  EXPECT_THAT(refusal([](Kernel& k) { k.variants.clear(); }), HasSubstr("variants"));
}

TEST(Binary, IsRefusedIfTheCheckerWouldGoOutOfBounds) {
  const auto refusal = [](const CheckedObject& object, const CheckSite& site) {
    Binary binary = read_binary(sample());
    binary.program->kernels[0].checks = Checks{{object}, {site}};
    return check_binary(write_binary(binary), kChip);
  };
  using enum CheckSite::Kind;
  EXPECT_EQ(refusal({}, {.kind = Forget, .object = 0}), "");
  EXPECT_THAT(refusal({.argument = 7}, {}), HasSubstr("checked object"));
  EXPECT_THAT(refusal({}, {.kind = Read, .object = 1}), HasSubstr("object of a check"));
  for (const auto kind : {Declare, Forget})
    EXPECT_THAT(refusal({}, {.kind = kind}), HasSubstr("object of a check"));
  EXPECT_THAT(refusal({.space = MemorySpace::Global}, {.kind = Forget, .object = 0}),
              HasSubstr("object of a check"));
  EXPECT_THAT(refusal({}, {.line = {0, 1}}), HasSubstr("line of a check"));
  for (const auto [units, bytes] : {std::pair<u8, u32>{0, 4}, {16, 4}, {17, 68}})
    EXPECT_THAT(refusal({}, {.units = units, .bytes = bytes}), HasSubstr("checked access"));
}

TEST(Binary, OffersTheFirstVariantWhoseAssumptionsHold) {
  Binary binary = read_binary(sample());
  std::vector<Variant>& written = binary.program->kernels[0].variants;
  const Variant plain{.code = {0, 0}, .gprs = 2, .max_work_group_size = 64};
  written = {plain, plain, plain};
  written[0].assumptions = {{.dword = 1, .min = 8, .max = 16, .alignment = 4}};
  written[0].max_work_group_size = 256;
  written[1].assumes_disjoint_buffers = true;
  const Kernel kernel = read_binary(write_binary(binary)).program->kernels[0];
  const auto choice = [&](bool disjoint, u32 value) {
    const auto serves = [&](const Variant& v) {
      return v.serves(64, disjoint, std::array{0U, value});
    };
    return std::ranges::find_if(kernel.variants, serves) - kernel.variants.begin();
  };
  EXPECT_EQ(choice(false, 8), 0);
  EXPECT_EQ(choice(false, 16), 0);
  for (const u32 value : {4, 10, 20}) EXPECT_EQ(choice(true, value), 1);
  EXPECT_EQ(choice(false, 4), 2);
  EXPECT_EQ(kernel.best_variant(257), nullptr);
  EXPECT_EQ(kernel.max_work_group_size(), 64);
}

TEST(Binary, OfAnotherReleaseIsBuiltAgainWithoutItsFilesOnDisk) {
  BuildResult original;
  {
    const test::TemporaryDirectory folder;
    test::write_file(folder / "value.h", "#define VALUE (N + 4)\n");
    original = build("#include <value.h>\n" + kernel_with("out[get_global_id(0)] = VALUE;"),
                     "-DN=3 -I " + folder.path(), kChip);
  }
  Binary old = read_binary(original.binary);
  old.identity = "another compiler";
  old.program = Program();
  const BuildResult result = build_from_binary(write_binary(old), "", kChip);
  ASSERT_TRUE(result.ok()) << result.log;
  EXPECT_EQ(*result.program, program_of(kSmallKernel));
}

TEST(Binary, HoldsNoTextOfTheSourceAndNoPathOrOption) {
  const test::TemporaryDirectory folder;
  test::write_file(folder / "hidden.h", R"(
    // a hidden comment
    #warning hidden warning
    struct hidden_type { int hidden_member; };
    constant int hidden_table[] = {1, 2, 3};
    __attribute__((annotate("hidden note"))) int hidden_function(int hidden_parameter) {
      struct hidden_type hidden_variable = {hidden_table[hidden_parameter]};
      return hidden_variable.hidden_member;
    }
    int hidden_and_unused(void) { return 1; }
    kernel void second(global struct { int x; }* unnamed) {})");
  const BuildResult result =
      build("#include <hidden.h>\n" + kernel_with("*out = hidden_function(*out);"),
            "-DUNUSED=hidden_value -I " + folder.path(), kChip, folder / "hidden.cl");
  ASSERT_THAT(result.log, HasSubstr("hidden warning"));
  ASSERT_TRUE(result.ok()) << result.log;

  // Bitcode packs its strings, so it is searched as text too.
  test::write_file(folder / "module.bc", read_binary(result.binary).recipe.modules.at(0));
  const std::string module =
      test::run_command({"llvm-dis-22", "-o", "-", folder / "module.bc"}).output;
  ASSERT_THAT(module, HasSubstr("@second("));
  const std::string all =
      module.substr(module.find('\n')) + std::string(result.binary.begin(), result.binary.end());
  EXPECT_THAT(all, Not(HasSubstr("hidden")));
  EXPECT_THAT(all, Not(HasSubstr(folder.path())));
}

TEST(Binary, OfAnotherReleaseKeepsTheEffectOfItsOptions) {
  const std::string source = kernel_with("for (int i = 0; i < 4; ++i) out[i] /= (float)out[4];");
  for (const char* option : {"-cl-opt-disable", "-cl-fast-relaxed-math"}) {
    const BuildResult original = build(source, option, kChip);
    Binary old = read_binary(original.binary);
    old.identity = "another compiler";
    const BuildResult rebuilt = build_from_binary(write_binary(old), "", kChip);
    ASSERT_TRUE(rebuilt.ok()) << rebuilt.log;
    EXPECT_EQ(*rebuilt.program, *original.program) << option;
    EXPECT_NE(*rebuilt.program, program_of(source)) << option;
  }
}

TEST(Binary, OfFormat1IsBuiltAgainInTheLanguageOfItsTime) {
  const std::string source = R"(
    #if __OPENCL_VERSION__ != 110 || __OPENCL_C_VERSION__ != 110 || defined cl_amd_media_ops || \
        defined cl_khr_3d_image_writes || !cl_khr_byte_addressable_store
    #error another language
    #endif
  )" + kSmallKernel;
  const std::vector<u8> old = write_binary({.identity = "another compiler",
                                            .recipe = {.family = kChip, .source = source},
                                            .program = Program()});
  const BuildResult result =
      build_from_binary(seal(std::span(old).subspan(seal({}).size()), 1), "", kChip);
  ASSERT_TRUE(result.ok()) << result.log;
  EXPECT_EQ(*result.program, program_of(kSmallKernel));
  EXPECT_THAT(failure_of(source), HasSubstr("another language"));
}

TEST(Binary, OfFormat1KeepsItsLiteralsAsFloats) {
  constexpr hw::Family kWithDoubles = hw::Family::Cayman;
  const std::string source = kernel_with("out[0] = as_float(out[1]) * 0.1;");
  const std::vector<u8> old = write_binary({.identity = "another compiler",
                                            .recipe = {.family = kWithDoubles, .source = source},
                                            .program = Program()});
  const BuildResult result =
      build_from_binary(seal(std::span(old).subspan(seal({}).size()), 1), "", kWithDoubles);
  ASSERT_TRUE(result.ok()) << result.log;
  EXPECT_EQ(*result.program, *build(source, "-cl-single-precision-constant", kWithDoubles).program);
  EXPECT_NE(*result.program, *build(source, "", kWithDoubles).program);
}

TEST(Binary, OfAnotherReleaseIsBuiltAgainWhateverClangNowWarnsOf) {
  const Binary old{.identity = "another compiler",
                   .recipe = {.family = kChip,
                              .source = "#warning new\n" + kSmallKernel,
                              .options = "-Werror",
                              .file_name = "input.cl"},
                   .program = Program()};
  failure_of(old.recipe.source, old.recipe.options);
  const BuildResult result = build_from_binary(write_binary(old), "", kChip);
  EXPECT_TRUE(result.ok()) << result.log;
}

}  // namespace
}  // namespace r600cl::compiler
