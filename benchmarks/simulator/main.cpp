// simulator [CHIP [WORKLOAD...]]: the simulator beside PoCL, on the same cores and kernels.
//
// A driver reads its settings once, so each way of running is a process of its own: this program
// again, with --measure.
#include <chrono>
#include <cmath>
#include <filesystem>
#include <sstream>

#include <fmt/format.h>

#include "benchmarks/kernels/workloads.h"
#include "tests/harness/files.h"

using namespace r600cl;

namespace {

using Words = std::vector<std::string>;

constexpr u32 kScale = 8;
constexpr u32 kRounds = 2;  // the ways take turns, so that a busy moment does not favour one
constexpr double kSecondsEach = 0.1;

struct Figures {
  double seconds = INFINITY;  // of the fastest run
  double overhead_mib = 0;    // resident after it, beyond the buffers
};

double resident_mib() {
  const std::string status = test::read_file("/proc/self/status");
  return std::stod(status.substr(status.find("VmRSS:") + 6)) / 1024;
}

double seconds_of(const std::function<void()>& run) {
  const auto start = std::chrono::steady_clock::now();
  run();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

void measure(const bench::Workload& workload) {
  const opencl::Session session(opencl::find_devices("").front());
  const bench::Job job = workload.prepare(session, kScale);
  const double before = resident_mib();
  job.run();
  double least = INFINITY;
  for (double spent = 0; spent < kSecondsEach;) {
    const double seconds = seconds_of(job.run);
    least = std::min(least, seconds);
    spent += seconds;
  }
  const double grown = resident_mib() - before;
  if (!job.is_right()) throw std::runtime_error("the output is wrong");
  fmt::print("{} {}\n", least, grown);
}

Figures measured(Words command, std::string_view workload) {
  command.insert(command.end(), {std::filesystem::canonical("/proc/self/exe"), "--measure",
                                 std::string(workload)});
  const test::Finished finished = test::run_command(command);
  if (finished.status != 0)
    throw std::runtime_error(fmt::format("{}: {}", workload, finished.errors));
  Figures figures;
  std::istringstream(finished.output) >> figures.seconds >> figures.overhead_mib;
  return figures;
}

double geometric_mean(const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return std::exp(logs / double(ratios.size()));
}

void print_target(std::string_view measure, double value, bool at_least, double target) {
  fmt::print("{:<52}{:>7.2f}   at {} {:<5} {}\n", measure, value, at_least ? "least" : "most ",
             target, (at_least ? value >= target : value <= target) ? "met" : "MISSED");
}

void compare(const std::string& chip, const Words& chosen) {
  const auto simulator = [&](const char* threads, const char* strict) {
    return Words{"OCL_ICD_VENDORS=" + test::build_path("vendors/r600cl.icd"),
                 "R600CL_DEVICE=sim:" + chip, std::string("R600CL_SIM_THREADS=") + threads,
                 std::string("R600CL_SIM_STRICT=") + strict};
  };
  const std::array ways{
      Words{"OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd", "POCL_MAX_PTHREAD_COUNT=2"},
      simulator("2", "0"), simulator("1", "0"), simulator("2", "1")};
  fmt::print("Simulated {} beside PoCL, on two threads each: milliseconds, and ratios\n", chip);
  fmt::print("{:<12}{:>8}{:>8}{:>9}{:>8}{:>10}{:>10}{:>9}\n", "", "PoCL", "ours", "1 thread",
             "strict", "of PoCL", "2 threads", "strict");

  std::vector<double> of_pocl, scaling, strictness;
  std::optional<double> key_derivation;
  double overhead_mib = 0;
  for (const bench::Workload& workload : bench::workloads()) {
    if (!chosen.empty() && std::ranges::count(chosen, workload.name) == 0) continue;
    std::array<Figures, ways.size()> best;
    for (size_t turn = 0; turn < kRounds * ways.size(); ++turn) {
      Figures& so_far = best[turn % ways.size()];
      so_far = std::ranges::min(so_far, measured(ways[turn % ways.size()], workload.name), {},
                                &Figures::seconds);
    }
    const auto [pocl, ours, alone, strict] = best;
    of_pocl.push_back(pocl.seconds / ours.seconds);
    scaling.push_back(alone.seconds / ours.seconds);
    strictness.push_back(strict.seconds / ours.seconds);
    if (workload.name == "pbkdf2") key_derivation = of_pocl.back();
    overhead_mib = std::max(overhead_mib, ours.overhead_mib);
    fmt::print("{:<12}{:>8.2f}{:>8.2f}{:>9.2f}{:>8.1f}{:>10.2f}{:>10.2f}{:>9.1f}\n", workload.name,
               1e3 * pocl.seconds, 1e3 * ours.seconds, 1e3 * alone.seconds, 1e3 * strict.seconds,
               of_pocl.back(), scaling.back(), strictness.back());
    std::fflush(stdout);
  }
  if (of_pocl.empty()) throw std::runtime_error("no workload has such a name");

  fmt::print("\n");
  print_target("Share of PoCL's throughput, geometric mean", geometric_mean(of_pocl), true, 0.7);
  print_target("Share of PoCL's throughput, lowest", std::ranges::min(of_pocl), true, 0.15);
  if (key_derivation)
    print_target("Share of PoCL's throughput, key derivation", *key_derivation, true, 0.5);
  print_target("Two threads against one, geometric mean", geometric_mean(scaling), true, 1.7);
  print_target("Time in strict mode against the default, highest", std::ranges::max(strictness),
               false, 20);
  print_target("Resident MiB beyond the buffers, highest", overhead_mib, false, 96);
}

}  // namespace

int main(int count, char** words) try {
  const Words arguments(words + 1, words + count);
  if (arguments.size() == 2 && arguments[0] == "--measure") {
    for (const bench::Workload& workload : bench::workloads()) {
      if (workload.name == arguments[1]) measure(workload);
    }
  } else if (arguments.empty()) {
    compare("cedar", {});
  } else {
    compare(arguments[0], {arguments.begin() + 1, arguments.end()});
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "simulator: {}\n", error.what());
  return 1;
}
