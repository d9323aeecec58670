// What the tests of whole programs share. They run with either back end, but for the suites named
// OwnBackEnd*, which need what LLVM's lacks.
#pragma once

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

}  // namespace r600cl::test
