#include "compiler/backend/tune/coarsen/lane.h"

namespace r600cl::backend::tune {
namespace {

using enum hw::AluOp;
using ir::literal;
using ir::Operand;
using Ids = std::array<Operand, 3>;

class Placer {
 public:
  Placer(const BoundKernel& kernel, const Layout& layout, IndexAlgebra& indices)
      : kernel_(kernel), layout_(layout), grid_(grid_of(kernel, layout)), indices_(indices) {
    const auto input = [&](ir::Input::Source source, u8 axis, u32 count) {
      return count == 1 ? ir::kFalse : indices_.emit(ir::Input{source, axis}, {});
    };
    for (u8 axis = 0; axis < 3; ++axis) {
      local_[axis] = input(ir::Input::Source::LocalId, axis, grid_.local[axis]);
      group_[axis] = input(ir::Input::Source::GroupId, axis, grid_.groups[axis]);
    }
    for (u32 axis = 0; axis < 3; ++axis) {
      if (grid_.groups[axis] > 1) group_[axis] = add(group_[axis], header::first_work_group(axis));
    }
  }

  Lane run() {
    const bool is_core = layout_.part == Layout::Part::Core;
    if (!kernel_.is_dissolved()) {
      place_in_work_group();
    } else if (is_core) {
      place_in_core();
    } else {
      add_item(group_in_frame(position(0, frame_size(kernel_, layout_))));
    }
    return std::move(lane_);
  }

 private:
  Operand add(Operand a, Operand b) { return indices_.make(AddInt, a, b); }
  Operand is_below(Operand a, Operand b) { return indices_.plain().make(SetGtUint, b, a); }
  // Where it is used this changes nothing, but tells the range.
  Operand below(Operand a, u32 count) {
    return indices_.plain().make(MinUint, a, literal(count - 1));
  }
  // The quotient and the remainder.
  std::pair<Operand, Operand> divide(Operand a, u32 by) {
    const Operand quotient = indices_.divide(a, literal(by));
    if (std::has_single_bit(by)) return {quotient, indices_.make(AndInt, a, literal(by - 1))};
    return {quotient, below(indices_.make(SubInt, a, indices_.multiply(quotient, by)), by)};
  }

  void add_item(const Ids& group, const Ids& local = {ir::kFalse, ir::kFalse, ir::kFalse}) {
    lane_.items.push_back({group, local});
  }

  // Of the lane in the dispatch. Those from `count` on have no work.
  Operand position(u32 axis, u32 count) {
    const Operand at = add(indices_.multiply(group_[axis], grid_.local[axis]), local_[axis]);
    lane_.is_used = indices_.plain().make(AndInt, lane_.is_used, is_below(at, literal(count)));
    return below(at, count);
  }

  // Calls visit(ids) for each work-item of the lane at `at`, among `counts` work-items.
  template <typename Visit>
  void for_each_item(const Ids& at, const Sizes& counts, const Visit& visit) {
    const Sizes& factor = layout_.factor;
    for (u32 item = 0; item < volume(factor); ++item) {
      Ids ids;
      for (u32 axis = 0, rest = item; axis < 3; rest /= factor[axis++]) {
        const u32 step = rest % factor[axis];
        ids[axis] = layout_.is_strided[axis]
                        ? indices_.add(at[axis], step * (counts[axis] / factor[axis]))
                        : indices_.add(indices_.multiply(at[axis], factor[axis]), step);
      }
      visit(ids);
    }
  }

  Operand shift_of_row(Operand y, Operand z) {
    const auto& [per_row, per_slice, constant, modulus] = layout_.shift;
    if (modulus == 1) return ir::kFalse;
    const Operand sum = add(indices_.multiply(y, per_row), indices_.multiply(z, per_slice));
    return indices_.remainder(indices_.add(sum, constant), modulus);
  }

  void place_in_core() {
    const Box& core = layout_.core;
    Ids at;
    for (u32 axis = 0; axis < 3; ++axis)
      at[axis] = position(axis, core.count[axis] / layout_.factor[axis]);
    for_each_item(at, core.count, [&](Ids ids) {
      for (u32 axis = 0; axis < 3; ++axis) ids[axis] = indices_.add(ids[axis], core.first[axis]);
      ids[0] = add(ids[0], shift_of_row(ids[1], ids[2]));
      add_item(ids);
    });
  }

  void place_in_work_group() {
    const u32 merged = layout_.merged[0];
    const u32 along = layout_.merged_axis();
    Ids lane = local_;
    Operand which;
    std::tie(which, lane[along]) = divide(local_[along], grid_.local[along] / merged);
    lane_.local_memory = indices_.multiply(which, local_memory_stride(kernel_, layout_));
    Ids group = group_;
    group[0] = add(indices_.multiply(group[0], merged), which);
    if (layout_.part == Layout::Part::Frame) {
      group = group_in_frame(group[0]);
    } else {
      for (u32 axis = 0; axis < 3; ++axis)
        group[axis] = indices_.add(group[axis], layout_.core.first[axis]);
    }
    for_each_item(lane, kernel_.local, [&](const Ids& local) { add_item(group, local); });
  }

  // A frame has three slabs. That of an axis is outside the core along it, within the core along
  // later axes, and whole along earlier ones.
  Ids group_in_frame(Operand number) {
    const Box& all = kernel_.groups;
    const Box& core = layout_.core;
    Ids group;
    u32 start = 0;
    for (u32 slab = 0; slab < 3; ++slab) {
      Box box = core;
      for (u32 axis = 0; axis <= slab; ++axis) {
        box.first[axis] = all.first[axis];
        box.count[axis] = all.count[axis] - (axis == slab ? core.count[axis] : 0);
      }
      if (volume(box.count) == 0) continue;
      Ids ids;
      Operand rest = below(indices_.add(number, -start), volume(box.count));
      for (u32 axis = 0; axis < 3; ++axis) {
        const auto [quotient, remainder] = divide(rest, box.count[axis]);
        ids[axis] = indices_.add(axis == 2 ? rest : remainder, box.first[axis]);
        rest = quotient;
      }
      const Operand edge =
          indices_.add(slab == 0 ? shift_of_row(ids[1], ids[2]) : ir::kFalse, core.first[slab]);
      ids[slab] = indices_.select(is_below(ids[slab], edge), ids[slab],
                                  indices_.add(ids[slab], core.count[slab]));
      const Operand is_earlier = is_below(number, literal(start));
      for (u32 axis = 0; axis < 3; ++axis)
        group[axis] = indices_.select(is_earlier, group[axis], ids[axis]);
      start += volume(box.count);
    }
    return group;
  }

  const BoundKernel& kernel_;
  const Layout& layout_;
  const Grid grid_;
  IndexAlgebra& indices_;
  Ids local_;  // the hardware's
  Ids group_;
  Lane lane_;
};

}  // namespace

Lane place_lane(const BoundKernel& kernel, const Layout& layout, IndexAlgebra& indices) {
  return Placer(kernel, layout, indices).run();
}

}  // namespace r600cl::backend::tune
