// How long a small kernel takes to build, here and with Mesa, on the same simulated CEDAR.
//
// Each round starts a process for each driver twice on one new cache. The first process gives the
// first build and the later ones, which are of other kernels; the second gives the cached build.
// A last row shows how the time grows with a kernel's size.
#include <regex>
#include <sstream>

#include "benchmarks/measuring.h"
#include "tests/harness/opencl.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr int kRounds = 9;
constexpr int kKernels = 6;
constexpr const char* kPyrit =
    "/usr/lib/x86_64-linux-gnu/piglit/tests/cl/program/execute/pyrit-wpa-psk.cl";

void print_build_times() {
  const Session cl(find_devices("").front());
  for (int i = 0; i < kKernels; ++i) {
    const std::string source = fmt::format(R"(
      kernel void scale(global float* y, global const float* x, int count) {{
        const int i = get_global_id(0);
        if (i < count) y[i] += {}.5f * x[i];
      }})",
                                           i);
    Program program;  // its release is not timed
    fmt::print("{}\n", 1e3 * seconds_for([&] { program = cl.program(source); }));
  }
}

std::vector<double> build_times(const std::string& vendor, const TemporaryDirectory& cache) {
  std::istringstream lines(output_of({"-u", "R600CL_CACHE_DIR", "XDG_CACHE_HOME=" + cache.path(),
                                      "OCL_ICD_VENDORS=" + vendor, build_path("bin/r600cl"), "shim",
                                      "--skip-shaders", "cedar", this_program(), "measure"}));
  return {std::istream_iterator<double>(lines), {}};
}

struct Samples {
  void add_round(const std::string& vendor) {
    const TemporaryDirectory cache;
    const std::vector<double> cold = build_times(vendor, cache);
    first.push_back(cold.at(0));
    later.insert(later.end(), cold.begin() + 1, cold.end());
    cached.push_back(build_times(vendor, cache).at(0));
  }

  std::vector<double> first, later, cached;
};

void print_row(std::string_view name, double ours, double mesa, double target) {
  fmt::print("{:<30}{:>10.2f}{:>10.2f}{:>8.3f}{:>8.2f}  {}\n", name, ours, mesa, ours / mesa,
             target, ours / mesa <= target ? "met" : "MISSED");
}

void compare() {
  Samples ours;
  Samples mesa;
  for (int round = 0; round < kRounds; ++round) {
    ours.add_round(our_icd());
    mesa.add_round(kMesaIcd);
  }
  fmt::print("{:<30}{:>10}{:>10}{:>8}{:>8}\n", "Building, median ms (timed)", "r600cl", "Mesa",
             "Ratio", "Target");
  print_row("First in a process", median(ours.first), median(mesa.first), 1.0);
  print_row("Later ones", median(ours.later), median(mesa.later), 0.5);
  print_row("Cached, in a new process", median(ours.cached), median(mesa.cached), 0.05);
}

// Of `r600cl compile` and its worker.
double processor_ms_to_compile(const std::string& source) {
  const TemporaryDirectory folder;
  write_file(folder / "k.cl", source);
  const double before = processor_seconds_of_children();
  output_of({"R600CL_CACHE_DIR=" + folder / "cache", build_path("bin/r600cl"), "compile", "--chip",
             "cedar", "-o", folder / "k.bin", folder / "k.cl"});
  return 1e3 * (processor_seconds_of_children() - before);
}

// Each call of the hash function becomes ten. What an empty program takes is left out.
void compare_sizes() {
  constexpr int kSizeRounds = 3;
  const std::string pyrit = read_file(kPyrit);
  const std::string tenfold = std::regex_replace(pyrit, std::regex(R"(sha1_process\(\w+, &\w+\);)"),
                                                 "$&$&$&$&$&$&$&$&$&$&");
  std::vector<double> small;
  std::vector<double> large;
  for (int round = 0; round < kSizeRounds; ++round) {
    const double start = processor_ms_to_compile("");
    small.push_back(processor_ms_to_compile(pyrit) - start);
    large.push_back(processor_ms_to_compile(tenfold) - start);
  }
  fmt::print("\n{:<30}{:>10}{:>10}\n", "Growth, median processor ms", "Tenfold", "As it is");
  print_row("Pyrit's kernel", median(large), median(small), 15);
}

}  // namespace
}  // namespace r600cl::bench

int main(int count, char**) try {
  if (count > 1) {
    r600cl::bench::print_build_times();
  } else {
    r600cl::bench::compare();
    r600cl::bench::compare_sizes();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
