// What the tests of whole programs share. They run with either back end, but for the suites named
// OwnBackEnd*, which need what LLVM's lacks.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "support/settings.h"
#include "tests/harness/opencl.h"

namespace r600cl::test {

inline bool uses_llvm() { return settings().backend == Backend::Llvm; }

inline std::vector<u32> scrambled_words(size_t count) {
  std::vector<u32> words(count);
  for (size_t i = 0; i < count; ++i) words[i] = (i + 1) * 2654435761U;
  return words;
}

// The log of the build that fails in `action`; empty if none does.
template <class Action>
std::string build_failure(Action action) {
  try {
    action();
  } catch (const OpenClError& error) {
    if (error.code != CL_BUILD_PROGRAM_FAILURE) throw;
    return error.what();
  }
  return "";
}

// For an expected failure: a wrong result, or a launch that the simulator refuses.
template <class IsRight>
bool goes_wrong(IsRight is_right) {
  try {
    return !is_right();
  } catch (const OpenClError&) {
    return true;
  }
}

template <class T>
std::vector<T> read_image(const Session& cl, cl_mem image, size_t width, size_t height,
                          size_t channels) {
  std::vector<T> texels(width * height * channels);
  const std::array<size_t, 3> origin{}, region{width, height, 1};
  check(clEnqueueReadImage(cl.queue(), image, CL_TRUE, origin.data(), region.data(), 0, 0,
                           texels.data(), 0, nullptr, nullptr));
  return texels;
}

}  // namespace r600cl::test
