// run_workloads SCALE [NAME...]: runs the workloads once, by default all, on the first device of
// the first platform, and says of each whether its output is right.
#include <algorithm>
#include <cstdio>

#include <fmt/format.h>

#include "benchmarks/kernels/workloads.h"

using namespace r600cl;

int main(int count, char** words) {
  const std::vector<std::string> arguments(words + 1, words + count);
  const u32 scale = arguments.empty() ? 1 : std::stoul(arguments[0]);
  const opencl::Session session(opencl::find_devices("").front());
  bool all_right = true;
  for (const bench::Workload& workload : bench::workloads()) {
    if (arguments.size() > 1 && std::ranges::count(arguments, workload.name) == 0) continue;
    std::string outcome;
    try {
      const bench::Job job = workload.prepare(session, scale);
      job.run();
      outcome = job.is_right() ? "ok" : "wrong output";
    } catch (const std::exception& error) {
      outcome = error.what();
    }
    fmt::print("{}: {}\n", workload.name, outcome);
    std::fflush(stdout);
    all_right &= outcome == "ok";
  }
  return all_right ? 0 : 1;
}
