// How the runtime's processor time grows with the size of a job. It runs on two simulated CEDARs
// with shaders skipped, and takes the least of several runs.

#include <algorithm>
#include <cstdlib>
#include <ctime>
#include <functional>
#include <limits>

#include <fmt/format.h>
#include <malloc.h>

#include "tests/harness/files.h"
#include "tests/harness/opencl.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr size_t kSmall = 5000;
constexpr size_t kFactor = 10;
constexpr double kTarget = 15;
constexpr int kRuns = 3;
constexpr size_t kRowBytes = 256;

// A context with a buffer of `count` rows.
class Jobs {
 public:
  explicit Jobs(size_t count) : count_(count) {}

  void live_maps() {
    map_all([&](size_t i) { return map(buffer_, i * kRowBytes); });
  }

  void repeated_maps() {
    map_all([&](size_t) { return map(buffer_, 0); });
  }

  void mapped_sub_buffers() {
    const std::vector<Buffer> parts = rows();
    map_all([&](size_t i) { return map(parts[i], 0); });
  }

  void a_map_over_many() {
    for (size_t i = 0; i < count_; i += 2) map(buffer_, i * kRowBytes);
    create(clEnqueueMapBuffer, queue_, buffer_, CL_TRUE, CL_MAP_READ, 0, count_ * kRowBytes, 0,
           nullptr, nullptr);
  }

  void long_wait_list() {
    const std::vector<Event> gates = user_events();
    std::vector<Event> steps;
    for (const Event& gate : gates) steps.push_back(marker(queue_, {gate}));
    const Queue second = new_queue();
    marker(second, {steps.begin(), steps.end()});
    for (const Event& gate : gates) check(clSetUserEventStatus(gate, CL_COMPLETE));
    check(clFinish(second));
  }

  void stalled_queues(cl_int outcome) {
    const std::vector<Event> gates = user_events();
    for (const Event& gate : gates) marker(new_queue(), {gate});
    for (const Event& gate : gates) check(clSetUserEventStatus(gate, outcome));
  }

  void reads_then_writes() {
    std::vector<u32> words(2 * count_);
    for (size_t i = 0; i < count_; ++i) {
      check(clEnqueueReadBuffer(queue_, buffer_, CL_FALSE, 0, 4, &words[i], 0, nullptr, nullptr));
      check(clEnqueueWriteBuffer(queue_, buffer_, CL_FALSE, 4, 4, &words[count_ + i], 0, nullptr,
                                 nullptr));
    }
    finish();
  }

  void scattered_migration() {
    const u32 zero = 0;
    for (size_t i = 0; i < count_; ++i) {
      check(clEnqueueFillBuffer(queue_, buffer_, &zero, 4, i * kRowBytes, 4, 0, nullptr, nullptr));
    }
    const Queue other(create(clCreateCommandQueue, context_, devices_.back(), 0));
    const cl_mem buffer = buffer_;
    check(clEnqueueMigrateMemObjects(other, 1, &buffer, 0, 0, nullptr, nullptr));
    check(clFinish(other));
  }

  void finish() const { check(clFinish(queue_)); }

 private:
  using Mapped = std::pair<cl_mem, void*>;

  Mapped map(cl_mem memory, size_t offset) const {
    return {memory, create(clEnqueueMapBuffer, queue_, memory, CL_FALSE, CL_MAP_WRITE, offset,
                           kRowBytes, 0, nullptr, nullptr)};
  }

  void map_all(const std::function<Mapped(size_t)>& map_one) const {
    std::vector<Mapped> all;
    for (size_t i = 0; i < count_; ++i) all.push_back(map_one(i));
    finish();
    for (const auto& [memory, pointer] : all) {
      check(clEnqueueUnmapMemObject(queue_, memory, pointer, 0, nullptr, nullptr));
    }
  }

  std::vector<Buffer> rows() const {
    std::vector<Buffer> parts;
    for (size_t i = 0; i < count_; ++i) {
      const cl_buffer_region row{i * kRowBytes, kRowBytes};
      parts.emplace_back(create(clCreateSubBuffer, buffer_, 0, CL_BUFFER_CREATE_TYPE_REGION, &row));
    }
    return parts;
  }

  std::vector<Event> user_events() const {
    std::vector<Event> events(count_);
    for (Event& event : events) event = Event(create(clCreateUserEvent, context_));
    return events;
  }

  Queue new_queue() const {
    return Queue(create(clCreateCommandQueue, context_, devices_.front(), 0));
  }

  static Event marker(cl_command_queue queue, const std::vector<cl_event>& waits) {
    cl_event event = nullptr;
    check(clEnqueueMarkerWithWaitList(queue, waits.size(), waits.data(), &event));
    return Event(event);
  }

  size_t count_;
  std::vector<cl_device_id> devices_ = find_devices();
  Context context_{
      create(clCreateContext, nullptr, devices_.size(), devices_.data(), nullptr, nullptr)};
  Queue queue_ = new_queue();
  Buffer buffer_{create(clCreateBuffer, context_, 0, count_* kRowBytes, nullptr)};
};

using Job = std::function<void(Jobs&)>;

// A short run is often spared the switches between threads that a long one meets, so a small job
// is repeated until it amounts to the large one.
double milliseconds_for(const Job& job, size_t count) {
  const size_t repeats = kFactor * kSmall / count;
  std::vector<std::clock_t> runs(kRuns);
  for (std::clock_t& run : runs) {
    for (size_t repeat = 0; repeat < repeats; ++repeat) {
      Jobs jobs(count);
      const std::clock_t start = std::clock();
      job(jobs);
      jobs.finish();
      run += std::clock() - start;
    }
  }
  return 1e3 * static_cast<double>(std::ranges::min(runs)) / CLOCKS_PER_SEC /
         static_cast<double>(repeats);
}

void print_table() {
  const std::vector<std::pair<const char*, Job>> all = {
      {"Live maps of a buffer", &Jobs::live_maps},
      {"Mapped sub-buffers", &Jobs::mapped_sub_buffers},
      {"A wait list of events that finish one by one", &Jobs::long_wait_list},
      {"Stalled queues, let go one by one", [](Jobs& jobs) { jobs.stalled_queues(CL_COMPLETE); }},
      {"Stalled queues, failed one by one", [](Jobs& jobs) { jobs.stalled_queues(-1); }},
      {"Live maps of one range", &Jobs::repeated_maps},
      {"One map over many", &Jobs::a_map_over_many},
      {"Writes behind unfinished reads", &Jobs::reads_then_writes},
      {"Scattered ranges that change devices", &Jobs::scattered_migration}};
  fmt::print("{:<46}{:>10}{:>10}{:>7}  target\n", "Processor time in ms, for so many", kSmall,
             kFactor * kSmall, "ratio");
  for (const auto& [name, job] : all) {
    const double small = milliseconds_for(job, kSmall);
    const double large = milliseconds_for(job, kFactor * kSmall);
    fmt::print("{:<46}{:>10.1f}{:>10.1f}{:>7.1f}  at most {}: {}\n", name, small, large,
               large / small, kTarget, large <= kTarget * small ? "met" : "MISSED");
  }
}

}  // namespace
}  // namespace r600cl::bench

int main() try {
  // Or only the large jobs would pay for fresh pages, as the heap would be given back after them.
  mallopt(M_TRIM_THRESHOLD, std::numeric_limits<int>::max());
  setenv("OCL_ICD_VENDORS", r600cl::test::build_path("vendors/r600cl.icd").c_str(), 1);
  setenv("R600CL_DEVICE", "sim:cedar,sim:cedar", 1);
  setenv("R600CL_SIM_SKIP_SHADERS", "1", 1);
  r600cl::bench::print_table();
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
