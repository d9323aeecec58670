#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "compiler/binary/abi.h"
#include "compiler/binary/program.h"
#include "hardware/pm4/descriptors.h"
#include "runtime/gpu/command_stream.h"
#include "runtime/gpu/groups.h"
#include "runtime/gpu/pace.h"

namespace r600cl::runtime {

class Batch;

// A launch whose every address is settled, and how far it has been recorded.
struct Launch {
  struct Texture {
    u32 slot = 0;
    pm4::ResourceWords words{};
    SharedObject memory;
  };

  std::shared_ptr<const compiler::Kernel> kernel;
  const compiler::Variant* variant = nullptr;
  SharedObject code;
  u32 code_offset = 0;

  SharedObject slab;
  SharedObject private_buffer;  // if the variant needs them
  SharedObject return_buffer;
  std::vector<Texture> textures;
  std::vector<pm4::SamplerWords> samplers;

  compiler::LaunchHeader header;  // but for what differs between dispatches
  std::vector<u32> parameters;    // constant buffer 0
  u32 local_bytes = 0;
  u64 most_dispatch_groups = ~u64{0};

  LaunchShape shape;
  std::shared_ptr<Pace> pace;  // null if the worst case will do
  GroupCursor groups;

  // False while the next piece depends on the time of one that is still running.
  bool is_ready() const { return pace == nullptr || pace->next(groups.left()).has_value(); }

  // Records the next piece if the batch has room and time for it. Tells whether that was the rest.
  bool record(Batch& batch);
};

}  // namespace r600cl::runtime
