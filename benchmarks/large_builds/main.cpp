// Processor time from a large kernel's source to its first result, here and with PoCL. Each is a
// new process with empty caches. Ours includes simulating one work-item on CYPRESS.
#include "benchmarks/large_builds/sources.h"
#include "benchmarks/measuring.h"
#include "tests/harness/opencl.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr double kTarget = 2;

void print_first_result(const std::string& source) {
  const Session cl(find_devices("").front());
  const Buffer out = cl.buffer(std::vector<cl_ulong>(32));
  cl.launch(cl.kernel(source, "k"), {1}, {1}, out);
  fmt::print("{}\n", cl.read<cl_ulong>(out).front());
}

// Gives the time and the result.
std::pair<double, std::string> measure(const std::string& vendor, const std::string& source) {
  const TemporaryDirectory folder;
  write_file(folder / "k.cl", source);
  const double before = processor_seconds_of_children();
  const std::string result = output_of({"R600CL_CACHE_DIR=", "POCL_CACHE_DIR=" + folder.path(),
                                        "R600CL_DEVICE=sim:cypress", "OCL_ICD_VENDORS=" + vendor,
                                        this_program(), folder / "k.cl"});
  return {processor_seconds_of_children() - before, result};
}

void compare(std::string_view name, const std::string& source) {
  const auto [ours, our_result] = measure(our_icd(), source);
  const auto [pocl, pocl_result] = measure(kPoclIcd, source);
  if (our_result != pocl_result) throw std::runtime_error(fmt::format("{}: results differ", name));
  fmt::print("{:<36}{:>8.2f}{:>8.2f}{:>8.2f}{:>8.2f}  {}\n", name, ours, pocl, ours / pocl, kTarget,
             ours / pocl <= kTarget ? "met" : "MISSED");
}

void show_growth(std::string_view name, std::string (*source)(int), int size) {
  const double small = measure(our_icd(), source(size)).first;
  const double large = measure(our_icd(), source(4 * size)).first;
  fmt::print("{:<36}{:>8}{:>8.2f}{:>8.2f}{:>8.1f}\n", name, size, small, large, large / small);
}

void compare_all() {
  fmt::print("{:<36}{:>8}{:>8}{:>8}{:>8}\n", "To the first result, processor s", "r600cl", "PoCL",
             "Ratio", "Target");
  compare("Streaming hash", streaming_hash());
  for (const int states : {60, 240})
    compare(fmt::format("{} states joined by goto", states), falling_states(states));

  fmt::print("\n{:<36}{:>8}{:>8}{:>8}{:>8}\n", "Growth, processor s", "Size", "At it", "At 4 x",
             "Ratio");
  show_growth("States that fall back", falling_states, 240);
  show_growth("States that jump anywhere", jumping_states, 120);
  show_growth("Nested ifs", nested_ifs, 200);
  show_growth("Nested loops", nested_loops, 128);
  show_growth("Values that a loop carries", carried_values, 800);
}

}  // namespace
}  // namespace r600cl::bench

int main(int count, char** arguments) try {
  if (count > 1) {
    r600cl::bench::print_first_result(r600cl::test::read_file(arguments[1]));
  } else {
    r600cl::bench::compare_all();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
