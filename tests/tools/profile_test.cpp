#include <numeric>
#include <regex>

#include "tests/tools/r600cl.h"

namespace r600cl::test {
namespace {

TEST(Profile, SumsByKernelAndSaysThatTimesAreModelled) {
  const std::vector<std::string> command = {build_path("bin/r600cl"), "selftest", "--step",
                                            "launches"};
  std::vector<std::string> words = {"profile", "--chip", "cypress"};
  words.insert(words.end(), command.begin(), command.end());
  const Finished table = r600cl(words);
  EXPECT_THAT(table.output, ContainsRegex("\nstep +CYPRESS +100 +[1-9][0-9]*00 .* 800 "));
  EXPECT_THAT(table.output, HasSubstr("modelled"));

  const TemporaryDirectory folder;
  words.insert(words.begin() + 1, {"--json", folder / "profile.json"});
  EXPECT_THAT(r600cl(words).output, Not(HasSubstr("CYPRESS")));
  EXPECT_THAT(read_file(folder / "profile.json"),
              ContainsRegex("\"launches\": 100,.*\"groups\": [1-9].*\"cycles\": [1-9]"));
}

TEST(Profile, HasAsManyWavefrontsAsTheRegisterAllows) {
  const auto profile = [](const char* avoid) {
    const TemporaryDirectory folder;
    r600cl({"profile", "--chip", "cypress", "--json", folder / "profile.json",
            build_path("bin/r600cl"), "selftest", "--step", "full-chip"},
           {avoid});
    return read_file(folder / "profile.json");
  };
  EXPECT_THAT(profile("R600CL_AVOID="), HasSubstr("\"wavefronts_per_simd\": 24"));
  EXPECT_THAT(profile("R600CL_AVOID=all-wavefronts"), HasSubstr("\"wavefronts_per_simd\": 12"));
}

TEST(Profile, DoesNotOverwriteAProgramThatFollowsJson) {
  const TemporaryDirectory folder;
  write_file(folder / "app", "#!/bin/sh\n");
  ASSERT_EQ(run_command({"chmod", "+x", folder / "app"}).status, 0);
  expect_failure(r600cl({"profile", "--json", folder / "app", "input.png"}), 2, "is a program");
  EXPECT_EQ(read_file(folder / "app"), "#!/bin/sh\n");
}

TEST(Profile, KeepsAnEarlierFileIfTheCommandIsMistyped) {
  const TemporaryDirectory folder;
  write_file(folder / "p.html", "earlier");
  expect_failure(r600cl({"profile", "--html", folder / "p.html", folder / "ap"}), 127,
                 "cannot run");
  EXPECT_EQ(read_file(folder / "p.html"), "earlier");
  expect_failure(r600cl({"profile", "--html", folder / "no/p.html", "true"}), 1, "No such file");
}

class ProfileOfSource : public testing::Test {
 protected:
  Finished profile(const std::string& text, std::vector<std::string> words = {},
                   const std::string& tuning = "wait") const {
    write_file(folder / "k.cl", text);
    words.insert(words.begin(), "profile");
    words.insert(words.end(), {build_path("tests/run_kernels"), folder / "k.cl"});
    return r600cl(words, {"R600CL_TUNE=" + tuning});
  }

  static constexpr const char* kRoots =
      "kernel void roots(global float* out, int n) {\n"
      "  float x = get_global_id(0);\n"
      "  for (int i = 0; i < n; i++)\n"
      "    x = sin(x) + 2;\n"
      "  out[get_global_id(0)] = x;\n"
      "}\n";

  TemporaryDirectory folder;
};

TEST_F(ProfileOfSource, GivesSizesVariantAndCostByLine) {
  const std::string text = profile(kRoots).output;
  EXPECT_THAT(text, ContainsRegex("\n  128 +64 +1 +[0-9.]+ +(usual|general)[^\n]* not tuned: the "
                                  "launch has not been repeated"));
  // The costliest line comes first. Four wavefronts of 32 store once each.
  EXPECT_THAT(
      text,
      ContainsRegex("Source\n +[5-9][0-9][.][0-9]+ [^\n]* input.cl +4  x = sin\\(x\\) \\+ 2;\n"));
  EXPECT_THAT(text, ContainsRegex(" 4  input.cl +5  out"));
}

TEST_F(ProfileOfSource, LinesAddUpToTheKernelAndStayBelowTheRoofline) {
  profile(kRoots, {"--json", folder / "p.json"});
  const std::string json = read_file(folder / "p.json");
  const auto all = [&](const std::string& key) {
    std::vector<double> numbers;
    const std::regex field('"' + key + "\": ([0-9.e-]+)");
    for (std::sregex_iterator found(json.begin(), json.end(), field), end; found != end; ++found) {
      numbers.push_back(std::stod((*found)[1]));
    }
    return numbers;
  };
  const std::vector<double> percents = all("percent");
  EXPECT_NEAR(std::accumulate(percents.begin(), percents.end(), 0.0), 100, 0.5);
  const std::vector<double> groups = all("groups");
  EXPECT_NEAR(std::accumulate(groups.begin() + 1, groups.end(), 0.0), groups.at(0),
              0.01 * groups.at(0));
  // CEDAR has two SIMDs, whose five slots take a wavefront every four cycles.
  EXPECT_NEAR(all("roofline_percent").at(0),
              100 * all("slots").at(0) * 4 / (2 * 5) / all("cycles").at(0), 0.01);
}

TEST_F(ProfileOfSource, TunedCodeHasItsLinesToo) {
  const std::string text = profile(kRoots, {}, "force").output;
  EXPECT_THAT(text, ContainsRegex("\n  128 +64 +1 +[0-9.]+ +tuned"));
  EXPECT_THAT(text, ContainsRegex("Source\n[^\n]* input.cl +4  x = sin"));
}

TEST_F(ProfileOfSource, SaysWhyAFasterVariantDidNotServe) {
  const std::string text =
      profile(
          "kernel void k(global int* out, int huge) { out[get_global_id(0) / huge] = 1; }\n"
          "kernel void l(global int* part, global const int* again) {\n"
          "  for (int i = 0; i < 2; i++) part[get_global_id(0)] = "
          "again[part[get_global_id(0)] & 1] + i;\n"
          "}\n",
          {}, "off")
          .output;
  EXPECT_THAT(
      text, ContainsRegex("R600CL_TUNE is off; argument 'huge' is 2000000000, outside the usual"));
  EXPECT_THAT(text, ContainsRegex("general [^\n]*a written buffer overlaps another"));
}

TEST_F(ProfileOfSource, ThePageStandsAloneAndKeepsTextAsText) {
  const std::string page = folder / "p.html";
  const Finished finished = profile(
      "kernel void k(global int* out) {\n"
      "  *out = 1;  // </table><script>alert('&amp;')</script>\n"
      "}\n",
      {"--html", page});
  EXPECT_EQ(finished.output, "");
  const std::string html = read_file(page);
  EXPECT_THAT(html, HasSubstr("// &#60;/table&#62;&#60;script&#62;alert(&#39;&#38;amp;&#39;)"));
  EXPECT_THAT(html, ContainsRegex("<svg.*<circle.*</svg>.*background: rgb[^\n]*\\*out = 1"));
  EXPECT_THAT(html, Not(ContainsRegex("<script|src=|<link|https?:")));

  profile("#line 1 \"<img src=x>\"\nkernel void k(global int* out) { *out = 1; }",
          {"--html", page});
  EXPECT_THAT(read_file(page), HasSubstr("<th>&#60;img src=x&#62;\n"));
}

}  // namespace
}  // namespace r600cl::test
