#include "benchmarks/driver/probes.h"

#include "benchmarks/measuring.h"
#include "tests/harness/ioctl_tap.h"
#include "tests/harness/opencl.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr int kBurst = 1000;

constexpr const char* kSource = R"(
    kernel void add(global const float* a, global const float* b, global float* sum, float k) {
      const size_t i = get_global_id(0);
      sum[i] = a[i] + k * b[i];
    })";

template <class Work>
double median_seconds(int repeats, Work work) {
  std::vector<double> samples;
  for (int i = 0; i < repeats; ++i) samples.push_back(seconds_for(work));
  return median(samples);
}

template <class Work>
Traffic traffic_of(Work work) {
  const Traffic before = traffic();
  work();
  return traffic() - before;
}

class Probe {
 public:
  void measure_launches(Figures& figures) const {
    const std::vector<float> values(256, 1);
    const Buffer a = cl_.buffer(values), b = cl_.buffer(values), sum = cl_.buffer(values);
    set_arguments(kernel_, a, b, sum, 1.0F);
    const auto one = [&] {
      enqueue();
      cl_.finish();
    };
    figures["one"] = median_seconds(2000, one);
    figures["one_ioctls"] = static_cast<double>(traffic_of(one).ioctls);

    for (const bool varied : {false, true}) {
      const auto burst = [&] {
        for (int i = 0; i < kBurst; ++i) {
          if (varied) set_argument(kernel_, 3, static_cast<float>(i));
          enqueue();
        }
        cl_.finish();
      };
      const std::string name = varied ? "varied" : "burst";
      figures[name] = median_seconds(15, burst);
      figures[name + "_words"] = static_cast<double>(traffic_of(burst).words) / kBurst;
    }
  }

  // Each read follows a launch that wrote the buffer.
  void measure_read(Figures& figures, const std::string& name, size_t bytes) const {
    const Buffer buffer = cl_.buffer(std::vector<u8>(bytes));
    set_arguments(kernel_, buffer, buffer, buffer, 1.0F);
    const auto read = [&] {
      u32 word = 0;
      check(clEnqueueReadBuffer(cl_.queue(), buffer, CL_TRUE, 0, 4, &word, 0, nullptr, nullptr));
    };
    std::vector<double> samples;
    for (int i = 0; i < 15; ++i) {
      enqueue();
      cl_.finish();
      const Traffic moved = traffic_of([&] { samples.push_back(seconds_for(read)); });
      figures[name + "_bytes"] = static_cast<double>(moved.copied_bytes);
    }
    figures[name] = median(samples);
  }

 private:
  void enqueue() const {
    const size_t global = 256, local = 64;
    check(clEnqueueNDRangeKernel(cl_.queue(), kernel_, 1, nullptr, &global, &local, 0, nullptr,
                                 nullptr));
  }

  Session cl_{find_devices("").front()};
  Kernel kernel_ = cl_.kernel(kSource, "add");
};

}  // namespace

Figures probe() {
  const Probe probe;
  Figures figures;
  probe.measure_launches(figures);
  probe.measure_read(figures, "small_read", 4 * kKiB);
  probe.measure_read(figures, "large_read", 16 * kMiB);
  return figures;
}

}  // namespace r600cl::bench
