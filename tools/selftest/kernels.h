// The small kernels that steps run, and how their results are judged.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tools/selftest/steps.h"

namespace r600cl::tool {

using Words = std::vector<u32>;
using WordAt = std::function<u32(u32)>;

inline constexpr u32 kItems = 512;
inline constexpr u32 kWorkGroupSize = 64;

constexpr u32 input(u32 index) { return (index + 1) * 2654435761U; }
Words words_of(const WordAt& word, u32 count = kItems);

// Throws, naming the first word that differs.
void compare(const Words& actual, const Words& expected);

// A kernel `step(global uint* out, global const uint* in, uint n)`, whose body may also use `id`
// and `lane`, the global and the local id.
std::string source_of(std::string_view body);
opencl::Kernel kernel_of(const opencl::Session& cl, std::string_view body);

// What kItems work-items leave in `out`, which starts as zeros.
Words results_of(const opencl::Session& cl, cl_kernel kernel, const Words& in = words_of(input),
                 u32 n = 7, u32 work_group_size = kWorkGroupSize);

// A kernel with this body, given input() in `in` and 7 in `n`, leaves expected(id) in out[id].
Check computes(std::string body, WordAt expected, u32 work_group_size = kWorkGroupSize);

}  // namespace r600cl::tool
