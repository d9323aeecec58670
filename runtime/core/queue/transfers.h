// The commands that move bytes, for buffers and images alike. The caller has checked all bounds.
#pragma once

#include <span>
#include <vector>

#include "runtime/core/memory/memory.h"
#include "runtime/core/queue/command.h"
#include "runtime/core/queue/queue.h"

namespace r600cl::runtime {

// One side of a transfer.
struct TransferSide {
  Memory& memory;
  Pitched at;  // from the start of that object

  Pitched in_contents() const {
    return {memory.origin() + at.offset, at.row_pitch, at.slice_pitch};
  }
};

Command read_command(const Queue& queue, const TransferSide& from, void* host, const Pitched& to,
                     const Extent& extent);
Command write_command(const Queue& queue, const void* host, const Pitched& from,
                      const TransferSide& to, const Extent& extent);
Command copy_command(const Queue& queue, const TransferSide& from, const TransferSide& to,
                     const Extent& extent);
Command fill_command(const Queue& queue, std::vector<std::byte> pattern, const TransferSide& to,
                     const Extent& extent);

// Brings the objects to the queue's device, and does nothing there.
Command migrate_command(std::span<const Ref<Memory>> objects);

// A map's command, and its record, which the caller adds once the command is enqueued.
struct Map {
  Command command;
  MappingSet mapping;  // of one
  void* pointer = nullptr;
};
Map map_command(const Queue& queue, Memory& memory, Box box, cl_map_flags flags);
Command unmap_command(const Queue& queue, Memory& memory, const Mappings::Unmapped& unmapped);

}  // namespace r600cl::runtime
