// A kernel with one launch's sizes and arguments put in.
#pragma once

#include <array>

#include "compiler/abi/tuning.h"
#include "compiler/backend/ir/function.h"
#include "compiler/backend/ir/header.h"
#include "compiler/backend/tune/layout/cooperation.h"

namespace r600cl::backend::tune {

using Sizes = std::array<u32, 3>;

constexpr u64 volume(const Sizes& sizes) { return u64{sizes[0]} * sizes[1] * sizes[2]; }

// Of work-groups.
struct Box {
  Sizes first{};
  Sizes count{1, 1, 1};
  friend auto operator<=>(const Box&, const Box&) = default;
};

// The sizes of a launch, or of a part of one.
struct Grid {
  Sizes local{1, 1, 1};
  Sizes groups{1, 1, 1};
  u32 local_bytes = 0;
};

Grid grid_of(const compiler::TuningKey& key);

// The ids are not inputs yet, as it is open which lane will run a work-item. These constants stand
// for them, so that an assumption can say which work-items are meant. They borrow the dwords of
// header fields that binding has replaced by literals.
constexpr ir::Operand group_id(u32 axis) { return header::global_size(axis); }
constexpr ir::Operand local_id(u32 axis) { return header::first_global_id(axis); }

struct BoundKernel {
  ir::Function function;
  Cooperation cooperation = Cooperation::Unknown;
  Sizes local{1, 1, 1};
  Box groups;
  u32 local_bytes = 0;
  u32 period = 1;  // of the first local id, if the kernel reads it and work-groups are dissolved

  // Whether each work-item stands for a work-group, after dissolve_work_groups.
  bool is_dissolved() const { return cooperation == Cooperation::None; }

  // The function, for these work-groups alone.
  ir::Function within(const Box& box) const;
};

// `prepared` is as pipeline.h's prepare leaves it.
BoundKernel bind_launch(ir::Function prepared, const compiler::TuningKey& key);

// For Cooperation::None: makes each work-item a work-group, whose id is its global one.
void dissolve_work_groups(BoundKernel& kernel);

// For Cooperation::None: where the kernel divides its last id by the length of a row, gives the
// rows an axis of their own. Tells whether it did.
bool unflatten(BoundKernel& kernel);

// Exchanges the first two axes of the range.
void transpose(BoundKernel& kernel);

}  // namespace r600cl::backend::tune
