// How R600CL_SKIP and R600CL_DEBUG=ir steer a build, to find the pass that spoils a kernel.
#pragma once

#include <algorithm>
#include <functional>
#include <span>
#include <string>
#include <string_view>

namespace r600cl::backend {

struct Controls {
  std::span<const std::string> skipped;  // optional passes and variants to leave out
  std::span<const std::string> listed;   // the passes after which to dump; none for all
  // If set, receives the code after a pass, under a heading.
  std::function<void(std::string_view)> dump;

  bool skips(std::string_view name) const { return std::ranges::count(skipped, name) != 0; }
  // That would take a fifth of a large build, so large code is validated only when it is finished,
  // unless a faulty pass is being looked for.
  bool validates_each_pass(size_t instructions) const { return dump || instructions <= 10'000; }
  bool lists(std::string_view name) const {
    return dump && (listed.empty() || std::ranges::count(listed, name) != 0);
  }
};

}  // namespace r600cl::backend
