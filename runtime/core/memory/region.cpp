#include "runtime/core/memory/region.h"

#include <algorithm>

namespace r600cl::runtime {
namespace {

ByteRange along(const Box& box, size_t axis) {
  return {box.origin[axis], box.origin[axis] + box.size[axis]};
}

Box with_range(Box box, size_t axis, const ByteRange& range) {
  box.origin[axis] = range.begin;
  box.size[axis] = range.size();
  return box;
}

}  // namespace

std::optional<u64> offset_of(const Triple& point, const Pitches& pitches) {
  u64 rows = 0;
  u64 slices = 0;
  u64 offset = 0;
  if (__builtin_mul_overflow(point[1], pitches.row, &rows) ||
      __builtin_mul_overflow(point[2], pitches.slice, &slices) ||
      __builtin_add_overflow(rows, slices, &offset) ||
      __builtin_add_overflow(offset, point[0], &offset)) {
    return std::nullopt;
  }
  return offset;
}

Pitched place(const Box& box, const Pitches& pitches) {
  return {offset_of(box.origin, pitches).value(), pitches.row, pitches.slice};
}

ByteRange bounds(const Pitched& at, const Extent& extent) {
  return {at.offset, at.offset + (extent.slices - 1) * at.slice_pitch +
                         (extent.rows - 1) * at.row_pitch + extent.row_bytes};
}

ByteRange bounds(const void* host, const Pitched& at, const Extent& extent) {
  const u64 address = reinterpret_cast<uintptr_t>(host);
  const ByteRange range = bounds(at, extent);
  return {address + range.begin, address + range.end};
}

bool share_bytes(const Pitched& first, const Pitched& second, const Extent& extent) {
  if (!bounds(first, extent).overlaps(bounds(second, extent))) return false;
  const u64 rows = extent.rows * extent.slices;
  for (u64 i = 0, j = 0; i < rows && j < rows;) {
    const u64 one = first.row_start(extent, i);
    const u64 other = second.row_start(extent, j);
    if (one + extent.row_bytes <= other) {
      ++i;
    } else if (other + extent.row_bytes <= one) {
      ++j;
    } else {
      return true;
    }
  }
  return false;
}

bool intersect(const Box& first, const Box& second) {
  for (size_t axis = 0; axis < 3; ++axis) {
    if (!along(first, axis).overlaps(along(second, axis))) return false;
  }
  return true;
}

Box hull(const Box& first, const Box& second) {
  Box around;
  for (size_t axis = 0; axis < 3; ++axis) {
    const ByteRange one = along(first, axis);
    const ByteRange other = along(second, axis);
    around.origin[axis] = std::min(one.begin, other.begin);
    around.size[axis] = std::max(one.end, other.end) - around.origin[axis];
  }
  return around;
}

// Cuts off what lies on either side of the hole, axis by axis, until only the hole remains.
void subtract(Box box, const Box& hole, std::vector<Box>& left) {
  for (size_t axis = 0; axis < 3; ++axis) {
    ByteRange rest = along(box, axis);
    const ByteRange cut = along(hole, axis);
    if (rest.begin < cut.begin) {
      left.push_back(with_range(box, axis, {rest.begin, cut.begin}));
      rest.begin = cut.begin;
    }
    if (cut.end < rest.end) {
      left.push_back(with_range(box, axis, {cut.end, rest.end}));
      rest.end = cut.end;
    }
    box = with_range(box, axis, rest);
  }
}

}  // namespace r600cl::runtime
