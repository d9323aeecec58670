// Twelve everyday kernels, each with its input and a check of its output. They run on any driver.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "tests/harness/opencl.h"

namespace r600cl::bench {

// A built kernel with its buffers. It must not outlive its session.
struct Job {
  std::function<void()> run;       // launches and waits; may be repeated
  std::function<bool()> is_right;  // compares the output with the host's own, after a run
};

struct Workload {
  std::string_view name;  // of the kernel, and of its file in this folder
  // The work grows in proportion to `scale`. At 1, each takes a host core a few milliseconds.
  Job (*prepare)(const opencl::Session& session, u32 scale);
};

std::span<const Workload> workloads();

// Throws if there is none.
const Workload& workload_named(std::string_view name);

}  // namespace r600cl::bench
