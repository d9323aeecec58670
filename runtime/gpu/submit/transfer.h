// Reads, writes, copies and fills, as CP_DMA packets. Only the bytes asked for are moved, and those
// from or to the host pass through a batch's staging buffer.
#pragma once

#include <array>
#include <cstddef>
#include <memory>

#include "runtime/gpu/commands.h"
#include "runtime/gpu/pm4/command_stream.h"

namespace r600cl::runtime {

class Batch;

class Transfer {
 public:
  // Rows in a buffer object.
  struct Rows {
    SharedObject memory;
    Pitched at;
  };

  static Transfer read(Rows source, void* destination, const Pitched& to, const Extent& extent);
  // `owner` keeps the source alive, if the caller does not.
  static Transfer write(const void* source, const Pitched& from, Rows destination,
                        const Extent& extent, std::shared_ptr<const void> owner = nullptr);
  static Transfer copy(Rows source, Rows destination, const Extent& extent);
  static Transfer fill(std::span<const std::byte> pattern, Rows destination, const Extent& extent);

  static constexpr size_t kPacketWords = 34;  // with its relocations, waits and two realignments
  static constexpr u32 kDwordStagingBytes = pm4::kBlockBytes;  // the most that copy_dword takes

  // Records one packet at once. The batch must have room for it.
  static void copy_dword(Batch& batch, const SharedObject& source, u64 from,
                         const SharedObject& destination, u64 to);

  // Records as much as the batch has room for, and tells whether that was the rest.
  bool record(Batch& batch);

 private:
  enum class Kind : u8 { Read, Write, Copy, Fill };
  class Packets;

  Transfer(Kind kind, Rows source, Rows destination, const Extent& extent);

  u32 record_part(Packets& packets);
  u32 record_fill(Packets& packets, u64 row_start, u64 column, u32 most);

  Kind kind_;
  Rows source_;  // of a side on the host, only `at` is set
  Rows destination_;
  Extent extent_;
  const std::byte* host_source_ = nullptr;
  std::byte* host_destination_ = nullptr;
  std::shared_ptr<const void> owner_;
  std::array<std::byte, kMaxPatternBytes> pattern_{};  // repeated to fill the array
  u32 period_ = 0;
  u64 done_ = 0;  // bytes, row after row
};

}  // namespace r600cl::runtime
