// check [WORKLOAD...]: `r600cl check` beside Oclgrind with the same checks, each on one thread.
//
// Each runs this program again, with --measure, which gives the processor time of the launches.
#include <ctime>

#include <fmt/format.h>

#include "benchmarks/kernels/workloads.h"
#include "benchmarks/measuring.h"

using namespace r600cl;
using namespace r600cl::bench;

namespace {

using Words = std::vector<std::string>;

double measure(std::string_view name) {
  const opencl::Session session(opencl::find_devices("").front());
  const Job job = workload_named(name).prepare(session, 1);
  const std::clock_t start = std::clock();
  job.run();
  const double seconds = static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  if (!job.is_right()) throw std::runtime_error("the output is wrong");
  return seconds;
}

double measured(Command command, const std::string& name) {
  command.insert(command.end(), {this_program(), "--measure", name});
  return std::stod(output_of(command));
}

void compare(Words names) {
  if (names.empty()) {
    for (const Workload& workload : workloads()) names.emplace_back(workload.name);
  }
  fmt::print("{:12}{:>12}{:>12}{:>16}\n", "Seconds", "Oclgrind", "check", "times as fast");
  std::vector<double> ratios;
  for (const std::string& name : names) {
    const double peer =
        measured({"oclgrind", "--data-races", "--uninitialized", "--num-threads", "1"}, name);
    const double ours =
        measured({test::build_path("bin/r600cl"), "check", "--chip", "cedar"}, name);
    fmt::print("{:12}{:>12.3f}{:>12.3f}{:>16.1f}\n", name, peer, ours, peer / ours);
    std::fflush(stdout);
    ratios.push_back(peer / ours);
  }
  fmt::print("{:36}{:>16.1f}\n", "Geometric mean", geometric_mean(ratios));
}

}  // namespace

int main(int count, char** words) try {
  const Words arguments(words + 1, words + count);
  if (arguments.size() == 2 && arguments[0] == "--measure") {
    fmt::print("{}\n", measure(arguments[1]));
  } else {
    compare(arguments);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "check: {}\n", error.what());
  return 1;
}
