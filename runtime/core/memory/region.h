// Arithmetic on the bytes that transfers and maps cover.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/gpu/commands.h"
#include "support/types.h"

namespace r600cl::runtime {

// [begin, end), in a memory object or in the host's address space.
struct ByteRange {
  u64 begin = 0;
  u64 end = 0;

  u64 size() const { return end - begin; }
  bool overlaps(const ByteRange& other) const { return begin < other.end && other.begin < end; }
  bool operator==(const ByteRange&) const = default;
};

// Counts along x, y and z. In a Box, x is in bytes.
using Triple = std::array<u64, 3>;

// Not empty.
struct Box {
  Triple origin{};
  Triple size{1, 1, 1};

  Extent extent() const { return {size[0], size[1], size[2]}; }
  bool operator==(const Box&) const = default;
};

// A box of one row.
inline Box row_of(const ByteRange& range) { return {{range.begin, 0, 0}, {range.size(), 1, 1}}; }

struct Pitches {
  u64 row = 0;
  u64 slice = 0;
};

// Where a point lies, or nothing if that overflows.
std::optional<u64> offset_of(const Triple& point, const Pitches& pitches);

// For a box that is known to lie within its memory.
Pitched place(const Box& box, const Pitches& pitches);

// From the first byte of a transfer to its last.
ByteRange bounds(const Pitched& at, const Extent& extent);
ByteRange bounds(const void* host, const Pitched& at, const Extent& extent);

// Whether two transfers of one extent have a byte in common. In each, rows must ascend.
bool share_bytes(const Pitched& first, const Pitched& second, const Extent& extent);

bool intersect(const Box& first, const Box& second);

// The smallest box around both.
Box hull(const Box& first, const Box& second);

// Appends what is left of a box outside a hole that it intersects, as boxes that do not overlap.
void subtract(Box box, const Box& hole, std::vector<Box>& left);

}  // namespace r600cl::runtime
