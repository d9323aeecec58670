#include "compiler/protocol/options.h"

#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

using testing::ElementsAre;

std::vector<std::string> macros_of(std::string_view options) {
  std::vector<std::string> texts;
  for (const auto& macro : parse_options(options).macros) texts.push_back(macro.text);
  return texts;
}

std::string refusal_of(std::string_view options) {
  const BuildResult result = build(kSmallKernel, options, kChip);
  EXPECT_EQ(result.status, BuildStatus::InvalidOptions) << options;
  return result.log;
}

TEST(Options, MeanTheSameHoweverTheyAreSpaced) {
  const BuildOptions plain = parse_options("-DA=1 -Idir -w");
  for (const char* typed : {"  -D   A=1 \t-I dir   -w ", "-DA=1\r\n-Idir\r\n-w\r\n",
                            "-D \"A=1\" -I'dir' \"-w\" \"\""}) {
    EXPECT_EQ(parse_options(typed), plain) << typed;
  }
  EXPECT_EQ(parse_options(" \n "), BuildOptions());
}

TEST(Options, KeepAQuotedPathTogether) {
  for (const char* typed : {R"(-I "my kernels")", R"(-I"my kernels")", "-I 'my kernels'",
                            R"(-I my\ kernels)", R"("-Imy kernels")", R"(-I my" "kernels)"}) {
    EXPECT_THAT(parse_options(typed).include_directories, ElementsAre("my kernels")) << typed;
  }
  EXPECT_THAT(parse_options(R"(-I /home/o'brien -I a\b)").include_directories,
              ElementsAre("/home/o'brien", R"(a\b)"));
}

TEST(Options, KeepWhatAShellWouldExpand) {
  EXPECT_THAT(macros_of("-D F(a,b)=a;b -D G=$(true) -DH=`true` -DI=*|~>x -D J= -D K"),
              ElementsAre("F(a,b)=a;b", "G=$(true)", "H=`true`", "I=*|~>x", "J=", "K"));
}

TEST(Options, CanDefineStringsAndCharacters) {
  EXPECT_THAT(macros_of(R"(-DA=\"x\" -DB='"y z"' -DC='c' -DD='\n' -DE="unsigned int")"),
              ElementsAre(R"(A="x")", R"(B="y z")", "C='c'", R"(D='\n')", "E=unsigned int"));
}

TEST(Options, NameTheMistake) {
  EXPECT_THAT(refusal_of("-cl-fast-math"), HasSubstr("unknown build option '-cl-fast-math'"));
  EXPECT_THAT(refusal_of("-I my kernels"), HasSubstr("needs quotes"));
  EXPECT_THAT(refusal_of("-I \"my kernels"), HasSubstr("never closed"));
  EXPECT_THAT(refusal_of("-w -D"), HasSubstr("'-D' needs a value"));
  EXPECT_THAT(refusal_of("-D -w"), HasSubstr("the name of a macro"));
  EXPECT_THAT(refusal_of("-cl-std=CLC++"), HasSubstr("use CL1.0, CL1.1, CL1.2, CL2.0 or CL3.0"));
}

TEST(Options, CannotLoadPlugInsOrWriteFiles) {
  const test::TemporaryDirectory folder;
  for (const char* option : {"-o ", "-load ", "-fplugin=", "-fpass-plugin=", "-Xclang ", "-mllvm ",
                             "-MF ", "-dependency-file ", "-Wp,-MD,", "-include ", "@"}) {
    EXPECT_THAT(refusal_of(option + folder / "file"), HasSubstr("unknown build option"));
  }
  // As values, such words are only text.
  program_of(kSmallKernel, fmt::format("-I -o{0} -D \"X= -o {0}\"", folder / "file"));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Options, OfTheSpecificationAreAllTaken) {
  for (const char* option : {"-cl-single-precision-constant",
                             "-cl-denorms-are-zero",
                             "-cl-opt-disable",
                             "-cl-strict-aliasing",
                             "-cl-mad-enable",
                             "-cl-no-signed-zeros",
                             "-cl-finite-math-only",
                             "-cl-unsafe-math-optimizations",
                             "-cl-fast-relaxed-math",
                             "-w",
                             "-Werror",
                             "-cl-std=CL1.1",
                             "-cl-std=CL1.2",
                             "-cl-std=CL2.0",
                             "-cl-std=CL3.0",
                             "-cl-kernel-arg-info",
                             "-g",
                             "-cl-fp32-correctly-rounded-divide-sqrt",
                             "-cl-uniform-work-group-size",
                             "-cl-no-subgroup-ifp"}) {
    const BuildResult result = build(kSmallKernel, option, kChip);
    EXPECT_TRUE(result.ok()) << option;
    EXPECT_EQ(result.log, "") << option;
  }
}

TEST(Options, OfAmdsDriverChangeNothingAndWriteNoFile) {
  const test::TemporaryDirectory folder;
  EXPECT_EQ(program_of(kSmallKernel,
                       "-O5 -fno-bin-llvmir -fbin-exe -save-temps -save-temps=" + folder / "k"),
            program_of(kSmallKernel));
  EXPECT_TRUE(std::filesystem::is_empty(folder.path()));
}

TEST(Options, DefineMacrosInOrder) {
  const std::string source = kernel_with("out[get_global_id(0)] = N;");
  EXPECT_EQ(program_of(source, "-DN=1 -UN -D N=3+4"), program_of(kSmallKernel));
  const std::string relaxed = "#ifndef __FAST_RELAXED_MATH__\n#error strict\n#endif\n";
  EXPECT_THAT(failure_of(relaxed), HasSubstr("strict"));
  EXPECT_TRUE(build(relaxed, "-cl-fast-relaxed-math", kChip).ok());
}

TEST(Options, MayDefineNamesThatOurOwnHeadersCouldUse) {
  EXPECT_TRUE(build(kernel_with(R"(printf("%d", format);)"), "-Werror -Dformat=3", kChip).ok());
}

TEST(Options, SilenceWarningsOrMakeThemErrors) {
  const std::string source = "#warning careful\n" + kSmallKernel;
  EXPECT_THAT(build(source, "", kChip).log, HasSubstr("input.cl:1:2: warning: careful"));
  EXPECT_EQ(build(source, "-w", kChip).log, "");
  EXPECT_THAT(failure_of(source, "-Werror"), HasSubstr("input.cl:1:2: error: careful"));
}

}  // namespace
}  // namespace r600cl::compiler
