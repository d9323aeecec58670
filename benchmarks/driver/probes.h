// What is measured inside one process, on whichever driver the loader finds.
#pragma once

#include <chrono>
#include <map>
#include <string>
#include <vector>

namespace r600cl::bench {

using Figures = std::map<std::string, double>;  // times are in seconds

Figures probe();

double median(std::vector<double> samples);

template <class Work>
double seconds_for(Work work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

}  // namespace r600cl::bench
