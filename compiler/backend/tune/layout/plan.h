// The choices that tuning makes, and the layouts that follow from them.
#pragma once

#include <string>
#include <vector>

#include "compiler/backend/tune/layout/layout.h"
#include "compiler/backend/tune/layout/strides.h"
#include "hardware/family.h"

namespace r600cl::backend::tune {

struct Choice {
  u32 across = 1;  // a lane's work-items along the first axis
  u32 down = 1;    // and along the second
  bool strides_across = false;
  bool strides_down = false;
  bool interleaves = false;
  bool splits = false;  // the core keeps to the interior
  // The core gives up a few columns, so that its rows start where the leading access is aligned,
  // or so that its work-groups merge evenly.
  bool aligns = false;
  u32 lanes = 64;        // that a work-group should have
  u32 width = 64;        // of those, at most so many along the first axis
  bool unrolls = false;  // long loops too
  friend auto operator<=>(const Choice&, const Choice&) = default;
};

class Planner {
 public:
  Planner(const BoundKernel& kernel, const hw::Chip& chip, const Box& interior);

  // The core, and the frame if there is one. None if the launch cannot be laid out so.
  std::vector<Layout> layouts_for(const Choice& choice) const;

 private:
  bool tile(const Choice& choice, Layout& core) const;
  void align(Layout& core) const;
  bool merge(const Choice& choice, Layout& core) const;
  u32 most_merged(const Choice& choice, const Layout& layout) const;

  const BoundKernel& kernel_;
  const hw::Chip& chip_;
  Box interior_;
  std::optional<Strides> leading_;
};

// For a profile: "4 x 2 work-items a lane".
std::string describe(const Layout& layout);

}  // namespace r600cl::backend::tune
