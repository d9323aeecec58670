// simulator [CHIP [WORKLOAD...]]: the simulator beside PoCL, on the same cores and kernels.
// Each way of running is this program again, with --measure.
#include <cmath>

#include <fmt/format.h>

#include "benchmarks/kernels/workloads.h"
#include "benchmarks/measuring.h"

using namespace r600cl;
using namespace r600cl::bench;

namespace {

using Words = std::vector<std::string>;

constexpr u32 kScale = 8;
constexpr u32 kRounds = 4;  // the ways take turns, so that a busy moment does not favour one
constexpr double kSecondsEach = 0.1;

// The fastest of several runs.
double least_seconds(const Workload& workload) {
  const opencl::Session session(opencl::find_devices("").front());
  const Job job = workload.prepare(session, kScale);
  job.run();
  double least = INFINITY;
  for (double spent = 0; spent < kSecondsEach;) {
    const double seconds = seconds_for(job.run);
    least = std::min(least, seconds);
    spent += seconds;
  }
  if (!job.is_right()) throw std::runtime_error("the output is wrong");
  return least;
}

// All that is resident in this process, less its buffers. Those are written by the card alone, as
// the workloads keep copies of theirs.
double mib_beyond_buffers() {
  constexpr size_t kBufferMib = 100;
  const opencl::Session session;
  for (const Workload& workload : workloads()) workload.prepare(session, 1).run();
  const opencl::Kernel fill = session.kernel(
      "kernel void fill(global int* a, global int* b) { int i = get_global_id(0); a[i] = b[i] = i; "
      "}",
      "fill");
  const std::array buffers{session.buffer(kBufferMib * kMiB), session.buffer(kBufferMib * kMiB)};
  session.launch(fill, {kBufferMib * kMiB / sizeof(int)}, {256}, buffers[0], buffers[1]);
  const std::string status = test::read_file("/proc/self/status");
  const std::string_view peak = "VmHWM:";
  return std::stod(status.substr(status.find(peak) + peak.size())) / 1024 -
         buffers.size() * kBufferMib;
}

double measure(std::string_view what) {
  return what == "memory" ? mib_beyond_buffers() : least_seconds(workload_named(what));
}

double measured(Command command, const std::string& what) {
  command.insert(command.end(), {this_program(), "--measure", what});
  return std::stod(output_of(command));
}

void print_target(std::string_view measure, double value, bool at_least, double target) {
  fmt::print("{:<52}{:>7.2f}   at {} {:<5} {}\n", measure, value, at_least ? "least" : "most ",
             target, (at_least ? value >= target : value <= target) ? "met" : "MISSED");
}

void compare(const std::string& chip, Words names) {
  const auto ours = [&](const std::string& threads, const std::string& strict) {
    return Command{"OCL_ICD_VENDORS=" + our_icd(), "R600CL_DEVICE=sim:" + chip,
                   "R600CL_SIM_THREADS=" + threads, "R600CL_SIM_STRICT=" + strict};
  };
  const auto pocl = [](const std::string& threads) {
    return Command{"OCL_ICD_VENDORS=" + kPoclIcd, "POCL_MAX_PTHREAD_COUNT=" + threads};
  };
  const std::array ways{pocl("2"), pocl("1"), ours("2", "0"), ours("1", "0"), ours("2", "1")};
  if (names.empty()) {
    for (const Workload& workload : workloads()) names.emplace_back(workload.name);
  }
  fmt::print("Simulated {} beside PoCL, on two threads each\n", chip);
  fmt::print("{:12}{:^18}{:^12}{:^20}{:^12}\n", "", "milliseconds", "share of", "gain of 2 threads",
             "strict is");
  fmt::print("{:12}{:>7}{:>8}{:>11}{:>11}{:>7}{:>14}\n", "", "PoCL", "ours", "PoCL", "PoCL", "ours",
             "slower by");

  std::vector<double> shares, gains, strictness;
  for (const std::string& name : names) {
    std::array<double, ways.size()> best{};
    best.fill(INFINITY);
    for (size_t turn = 0; turn < kRounds * ways.size(); ++turn) {
      best[turn % ways.size()] =
          std::min(best[turn % ways.size()], measured(ways[turn % ways.size()], name));
    }
    const auto [peer, peer_alone, both, alone, strict] = best;
    shares.push_back(peer / both);
    gains.push_back(alone / both);
    strictness.push_back(strict / both);
    fmt::print("{:12}{:>7.2f}{:>8.2f}{:>11.2f}{:>11.2f}{:>7.2f}{:>14.1f}\n", name, 1e3 * peer,
               1e3 * both, shares.back(), peer_alone / peer, gains.back(), strictness.back());
    std::fflush(stdout);
  }

  fmt::print("\n");
  print_target("Share of PoCL's throughput, geometric mean", geometric_mean(shares), true, 0.7);
  print_target("Share of PoCL's throughput, lowest", std::ranges::min(shares), true, 0.15);
  if (const auto keys = std::ranges::find(names, "pbkdf2"); keys != names.end()) {
    print_target("Share of PoCL's throughput, key derivation", shares[keys - names.begin()], true,
                 0.5);
  }
  print_target("Gain of two threads over one, geometric mean", geometric_mean(gains), true, 1.7);
  print_target("Time in strict mode against the default, highest", std::ranges::max(strictness),
               false, 20);
  print_target("Resident MiB beyond the buffers", measured(ours("2", "0"), "memory"), false, 96);
}

}  // namespace

int main(int count, char** words) try {
  const Words arguments(words + 1, words + count);
  if (arguments.size() == 2 && arguments[0] == "--measure") {
    fmt::print("{}\n", measure(arguments[1]));
  } else if (arguments.empty()) {
    compare("cedar", {});
  } else {
    compare(arguments[0], {arguments.begin() + 1, arguments.end()});
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "simulator: {}\n", error.what());
  return 1;
}
