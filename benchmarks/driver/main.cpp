// The driver's cost on the host, beside Mesa's. Both run on the shim's CEDAR with shaders skipped,
// in turns, and each figure is the median over several processes.

#include <sstream>

#include <fmt/format.h>

#include "benchmarks/driver/probes.h"
#include "benchmarks/measuring.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr int kRounds = 9;

class Driver {
 public:
  explicit Driver(std::string icd) : icd_(std::move(icd)) {}

  void measure() {
    const TemporaryDirectory cache;
    std::istringstream lines(on_shim(cache, {this_program(), "--probe"}));
    std::string name;
    for (double value = 0; lines >> name >> value;) samples_[name].push_back(value);
    samples_["clinfo"].push_back(seconds_for([&] {
      if (on_shim(cache, {"clinfo", "-l"}).find("CEDAR") == std::string::npos) {
        throw std::runtime_error("clinfo lists no device of " + icd_);
      }
    }));
  }

  double operator[](const std::string& name) const { return median(samples_.at(name)); }

 private:
  std::string on_shim(const TemporaryDirectory& cache, Command command) const {
    command.insert(command.begin(),
                   {"OCL_ICD_VENDORS=" + icd_, "R600CL_DEVICE=drm", "R600CL_SHIM_CHIPS=cedar",
                    "R600CL_SIM_SKIP_SHADERS=1", "R600CL_SIM_STRICT=0",
                    "R600CL_CACHE_DIR=" + cache.path(), "MESA_SHADER_CACHE_DIR=" + cache.path(),
                    "LD_LIBRARY_PATH=" + build_path("lib/r600cl"), "LD_PRELOAD=libr600cl-shim.so"});
    return output_of(command);
  }

  std::string icd_;
  std::map<std::string, std::vector<double>> samples_;
};

constexpr std::string_view kRow = "{:<46}{:>11}{:>11}{:>7}  {}\n";

std::string verdict(double figure, double target) {
  return fmt::format("at most {}: {}", target, figure <= target ? "met" : "MISSED");
}

void print_table(const Driver& ours, const Driver& mesa) {
  const auto timed = [&](const char* title, const char* name, double target = 0) {
    const auto text = [](double seconds) {
      return seconds < 1e-4 ? fmt::format("{:.2f} us", seconds * 1e6)
                            : fmt::format("{:.2f} ms", seconds * 1e3);
    };
    const double ratio = ours[name] / mesa[name];
    fmt::print(kRow, title, text(ours[name]), text(mesa[name]), fmt::format("{:.3f}", ratio),
               target > 0 ? verdict(ratio, target) : "");
  };
  const auto counted = [&](const char* title, const char* name, double target) {
    fmt::print(kRow, title, fmt::format("{:.0f}", ours[name]), fmt::format("{:.0f}", mesa[name]),
               "", verdict(ours[name], target));
  };
  fmt::print(kRow, "Timed on the host, CEDAR with shaders skipped", "r600cl", "Mesa", "ratio",
             "target");
  timed("Enqueue and clFinish", "one", 0.4);
  counted("  ioctls", "one_ioctls", 2);
  timed("1000 launches and one clFinish", "burst", 0.3);
  counted("  dwords a launch", "burst_words", 50);
  timed("The same, each with a new argument", "varied", 0.3);
  counted("  dwords a launch", "varied_words", 50);
  timed("Reading 4 bytes of a 4 KiB buffer", "small_read");
  timed("Reading 4 bytes of a 16 MiB buffer", "large_read");
  counted("  bytes copied", "large_read_bytes", 4);
  timed("clinfo -l", "clinfo", 0.25);
}

void compare() {
  Driver ours(our_icd());
  Driver mesa(kMesaIcd);
  for (int round = 0; round < kRounds; ++round) {
    ours.measure();
    mesa.measure();
  }
  print_table(ours, mesa);
}

}  // namespace
}  // namespace r600cl::bench

int main(int count, char** /*words*/) try {
  using namespace r600cl::bench;
  if (count == 1) {
    compare();
    return 0;
  }
  for (const auto& [name, value] : probe()) {
    fmt::print("{} {}\n", name, value);
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
