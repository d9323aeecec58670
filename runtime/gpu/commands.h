// What an Engine can be asked to do, as plain data. The caller has checked every bound and limit.
// A command and all that it points to need last only for the call that submits it, except host
// memory, which must stay valid until the command's ticket is done.
#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <variant>

#include "compiler/abi/abi.h"
#include "support/types.h"

namespace r600cl::runtime {

class Storage;
class LoadedProgram;

// The size of a transfer. A linear one is a single row: Extent{bytes}.
struct Extent {
  u64 row_bytes = 0;
  u64 rows = 1;
  u64 slices = 1;

  constexpr u64 bytes() const { return row_bytes * rows * slices; }
};

// Where the rows of a transfer lie on one side. A pitch is ignored where there is only one row, or
// one slice, so a linear transfer needs only Pitched{offset}.
struct Pitched {
  u64 offset = 0;
  u64 row_pitch = 0;
  u64 slice_pitch = 0;

  // Rows that follow each other without a gap.
  static constexpr Pitched packed(const Extent& extent, u64 offset = 0) {
    return {offset, extent.row_bytes, extent.row_bytes * extent.rows};
  }

  // `row` counts on from slice to slice.
  constexpr u64 row_start(const Extent& extent, u64 row) const {
    return offset + row % extent.rows * row_pitch + row / extent.rows * slice_pitch;
  }

  bool operator==(const Pitched&) const = default;
};

// The bytes are in host memory by the time that the ticket is done.
struct ReadCommand {
  const Storage* source;
  Pitched from;
  void* destination;
  Pitched to;
  Extent extent;
};

// The source is read at some time before the ticket is done, so it must not be the destination of a
// read that is not.
struct WriteCommand {
  const void* source;
  Pitched from;
  const Storage* destination;
  Pitched to;
  Extent extent;
};

// The two sides may be one storage, but no byte may belong to both.
struct CopyCommand {
  const Storage* source;
  Pitched from;
  const Storage* destination;
  Pitched to;
  Extent extent;
};

inline constexpr size_t kMaxPatternBytes = 128;

// The pattern's size is a power of two, and divides row_bytes.
struct FillCommand {
  std::span<const std::byte> pattern;
  const Storage* destination;
  Pitched to;
  Extent extent;
};

struct ValueArgument {
  std::span<const std::byte> bytes;
};

struct BufferArgument {
  const Storage* storage = nullptr;  // null for NULL
  u64 offset = 0;                    // of a sub-buffer
  u64 size = 0;                      // tells whether two arguments overlap
};

struct LocalArgument {
  u32 bytes = 0;
};

// The texels start at byte record.base of the storage, in the linear layout of hardware/texture/.
// The engine adds the storage's place in the slab.
struct ImageArgument {
  const Storage* storage = nullptr;
  compiler::ImageRecord record;
};

struct SamplerArgument {
  u32 bits = 0;  // compiler::sampler_bits
};

using LaunchArgument =
    std::variant<ValueArgument, BufferArgument, LocalArgument, ImageArgument, SamplerArgument>;

// Unused dimensions keep their defaults. The local size divides the global size.
struct LaunchRange {
  u32 dimensions = 1;
  std::array<u32, 3> offset{};
  std::array<u32, 3> global{1, 1, 1};
  std::array<u32, 3> local{};  // zeros let the engine choose
};

// The engine chooses the variant of the code, and splits the launch if it is long or wide. Too much
// local memory, or a work-group that no variant can serve, is refused as OutOfResources.
struct LaunchCommand {
  const LoadedProgram* program;
  size_t kernel;  // an index into compiler::Program::kernels
  LaunchRange range;
  std::span<const LaunchArgument> arguments;  // one of the matching kind for each of the kernel's
};

// Does nothing; its ticket is done when all earlier ones are. It can be timed.
struct MarkerCommand {};

using GpuCommand =
    std::variant<MarkerCommand, ReadCommand, WriteCommand, CopyCommand, FillCommand, LaunchCommand>;

// When a command ran, by the GPU's clock (Gpu::now_ns).
struct Interval {
  u64 start_ns = 0;
  u64 end_ns = 0;
};

}  // namespace r600cl::runtime
