// Remembers a kernel's latest launches, and tells when code should be built for them.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "compiler/abi/abi.h"
#include "compiler/abi/tuning.h"

namespace r600cl::runtime {

constexpr u32 dword_at(size_t offset) { return offset / sizeof(u32); }

// The assumptions of a launch's key are about these dwords of its header, in this order, and then
// about its arguments.
inline constexpr auto kSizeDwords = [] {
  using compiler::LaunchHeader;
  constexpr u32 kDimension = dword_at(sizeof(LaunchHeader::Dimension));
  constexpr u32 kLocal = dword_at(offsetof(LaunchHeader::Dimension, local_size));
  constexpr u32 kGlobal = dword_at(offsetof(LaunchHeader, global_size));
  return std::to_array({kLocal, kLocal + kDimension, kLocal + 2 * kDimension, kGlobal, kGlobal + 1,
                        kGlobal + 2, dword_at(offsetof(LaunchHeader, work_dim))});
}();
inline constexpr auto kOffsetDwords = [] {
  constexpr u32 kOffset = dword_at(offsetof(compiler::LaunchHeader, global_offset));
  return std::to_array({kOffset, kOffset + 1, kOffset + 2});
}();

class LaunchHistory {
 public:
  static constexpr u32 kRepeats = 3;
  static constexpr u32 kMaxBuilds = 32;
  // Of those, for one size of launch.
  static constexpr u32 kMaxExactBuilds = 4;
  static constexpr u32 kMaxGeneralBuilds = 2;

  // `launch` gives each dword one value, and no code has been asked for with that very key.
  // `wants_general`: it would gain by tuned code even if that knew only the arguments that stay
  // the same, and has none. Returns what to build.
  std::optional<compiler::TuningKey> note(const compiler::TuningKey& launch, bool wants_general);

 private:
  struct Repeated {
    compiler::TuningKey key;
    u32 count = 0;
  };
  // Its key covers all the launches that have had these sizes.
  struct Shape : Repeated {
    u32 exact_builds = 0;
    u32 general_builds = 0;
  };

  // Both have the most recent first.
  std::vector<Repeated> launches_;
  std::vector<Shape> shapes_;
  u32 builds_ = 0;
};

}  // namespace r600cl::runtime
