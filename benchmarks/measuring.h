// Clocks, averages and child processes, for the benchmarks that take times.
#pragma once

#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <vector>

#include <sys/resource.h>

#include "tests/harness/files.h"

namespace r600cl::bench {

using Command = std::vector<std::string>;  // as test::run_command takes it

inline const std::string kMesaIcd = "/etc/OpenCL/vendors/mesa.icd";
inline const std::string kPoclIcd = "/etc/OpenCL/vendors/pocl.icd";
inline std::string our_icd() { return test::build_path("vendors/r600cl.icd"); }

// A driver reads its settings once, so a benchmark runs itself again for each way of running.
inline std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

// Throws if the command fails.
inline std::string output_of(const Command& command) {
  const test::Finished finished = test::run_command(command);
  if (finished.status == 0) return finished.output;
  std::string message;
  for (const std::string& word : command) message += word + ' ';
  throw std::runtime_error(message + "failed:\n" + finished.errors);
}

// By the clock.
template <class Work>
double seconds_for(const Work& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Of those that have ended, with their own children.
inline double processor_seconds_of_children() {
  rusage usage{};
  getrusage(RUSAGE_CHILDREN, &usage);
  return double(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
         1e-6 * double(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec);
}

inline double median(std::vector<double> samples) {
  std::ranges::sort(samples);
  return samples[samples.size() / 2];
}

inline double geometric_mean(const std::vector<double>& ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return std::exp(logs / double(ratios.size()));
}

}  // namespace r600cl::bench
