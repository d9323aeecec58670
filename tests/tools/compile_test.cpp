#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

class Compile : public testing::Test {
 protected:
  Compile() {
    std::filesystem::create_directory(folder / "my \"headers\"");
    write_file(folder / "my \"headers\"/tile.h", "#define TILE 96\n");
    write_file(source, R"(#include <tile.h>
                          kernel void reverse(global ELEMENT* p) {
                            local ELEMENT tile[TILE];
                            tile[get_local_id(0)] = p[get_global_id(0)];
                            barrier(CLK_LOCAL_MEM_FENCE);
                            p[get_global_id(0)] = tile[TILE - 1 - get_local_id(0)];
                          })");
  }

  Finished compile(std::vector<std::string> words) const {
    words.insert(words.begin(),
                 {"compile", "-DELEMENT=unsigned int", "-I", folder / "my \"headers\"", source});
    return r600cl(words);
  }

  TemporaryDirectory folder;
  std::string source = folder / "reverse.cl";
  std::string binary = folder / "reverse.bin";
};

TEST_F(Compile, WritesABinaryThatDisassemblesToTheSameListing) {
  const Finished listing = compile({"--chip", "Cayman"});
  EXPECT_THAT(listing.output, HasSubstr("reverse on CAYMAN"));
  EXPECT_THAT(listing.output, HasSubstr("GROUP_BARRIER"));
  EXPECT_EQ(compile({"--chip", "cayman", "-o", binary}).output, "");
  EXPECT_EQ(r600cl({"disassemble", binary}).output, listing.output);
}

TEST_F(Compile, SaysWhichLaunchesEachVariantServes) {
  write_file(source, "kernel void k(global int* p, int n) { p[get_global_id(0) * n] = 1; }");
  EXPECT_THAT(compile({}).output,
              ContainsRegex("up to 256, usual sizes and arguments\n.*up to 256\n"));
}

TEST_F(Compile, ShowsStatisticsAsATableOrAsJson) {
  EXPECT_THAT(compile({"--stats", "-cl-mad-enable"}).output,
              ContainsRegex("Slots of 5.*\nreverse .* 0 +0 +384 +64 +[1-9]"));
  EXPECT_THAT(compile({"--stats", "--json"}).output, HasSubstr("\"local_bytes\": 384"));
}

TEST_F(Compile, DefinesAndUndefinesInOrder) {
  write_file(source, "#if defined A || B != 2\n#error\n#endif\n");
  const Finished finished = r600cl({"compile", "-D", "A", "-U", "A", "-UB", "-DB=2", source});
  EXPECT_EQ(finished.status, 0) << finished.errors;
}

TEST_F(Compile, FailsWithTheLogAndKeepsTheOldOutput) {
  write_file(binary, "old");
  write_file(source, "kernel void k() {\n  missing = 1;\n}");
  expect_failure(compile({"-o", binary}), 1, source + ":2:3: error: use of undeclared identifier");
  EXPECT_EQ(read_file(binary), "old");
}

TEST_F(Compile, NamesEachMistake) {
  expect_failure(compile({"--chip", "tahiti"}), 2, "cedar, redwood");
  expect_failure(compile({"-cl-faster"}), 2, "-cl-faster");
  expect_failure(compile({"-o", folder / "no/such"}), 1, "cannot write");
  expect_failure(r600cl({"compile", folder / "absent.cl"}), 1, "absent.cl: No such file");
  expect_failure(r600cl({"compile", folder.path()}), 1, "Is a directory");
}

TEST_F(Compile, DisassemblyRefusesWhatIsNoCode) {
  expect_failure(r600cl({"disassemble", source}), 1, "r600cl compile");
  compile({"-o", binary});
  write_file(binary, read_file(binary).substr(0, 200));
  expect_failure(r600cl({"disassemble", binary}), 1, binary);
}

TEST(Disassemble, ReadsHexadecimalDwordsWithAnyLineEnds) {
  const TemporaryDirectory folder;
  std::string dump = read_file(source_path("tests/data/dumps/bug77907-convertC3C4.txt"));
  for (const char line_end : {'\n', '\r'}) {
    std::ranges::replace(dump, '\n', line_end);
    write_file(folder / "dump", dump);
    EXPECT_THAT(r600cl({"disassemble", folder / "dump"}).output, HasSubstr("RECIP_UINT"));
  }
  write_file(folder / "dump", "0x0 0\n12 3g  # a slip\n");
  expect_failure(r600cl({"disassemble", folder / "dump"}), 1, "dump:2: '3g' is not");
}

TEST(CompileOutput, IsNeverTheSource) {
  const TemporaryDirectory folder;
  write_file(folder / "k.cl", "kernel void k() {}");
  expect_failure(r600cl({"compile", folder / "k.cl", "-o", folder / "./k.cl"}), 2, "overwrite");
  EXPECT_EQ(read_file(folder / "k.cl"), "kernel void k() {}");
}

}  // namespace
}  // namespace r600cl::test
