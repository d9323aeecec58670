#pragma once

#include <cstring>
#include <memory>
#include <vector>

#include "compiler/abi/preemption.h"
#include "hardware/pm4/descriptors.h"
#include "runtime/gpu/launch/launch_shape.h"
#include "runtime/gpu/launch/time_slicer.h"
#include "runtime/gpu/launch/work_groups.h"
#include "runtime/gpu/pm4/command_stream.h"

namespace r600cl::runtime {

class Batch;

// Why a launch does not get a variant.
enum class Objection : u8 {
  OverlappingBuffers,
  UnmetAssumption,
  TooManyRegisters,
  NoRoomForMarks,
  NotProvenShort,
};

// A launch whose addresses are all assigned, and how far it has been recorded.
struct Launch {
  struct Texture {
    u32 slot = 0;
    pm4::ResourceWords words{};
    SharedObject memory;
  };

  std::shared_ptr<const compiler::Kernel> kernel;
  const compiler::Variant* variant = nullptr;
  std::vector<Objection> objections{};  // to each of the kernel's variants before that one
  SharedObject code;
  u32 code_offset = 0;

  SharedObject slab;
  SharedObject private_buffer;  // if the variant needs them
  SharedObject return_buffer;
  std::vector<Texture> textures;
  std::vector<pm4::SamplerWords> samplers;

  compiler::LaunchHeader header;  // except the fields that differ between dispatches
  compiler::DispatchControl control;
  std::vector<u32> parameters;  // constant buffer 0
  u32 local_bytes = 0;
  u64 max_dispatch_work_groups = ~u64{0};

  LaunchShape shape;
  WorkGroupCursor work_groups;
  std::unique_ptr<TimeSlicer> slicer;  // if the variant is preemptible

  std::string_view why_untuned;  // a literal; empty for a part of a tuned launch
  std::unique_ptr<Launch> next_part;
  bool is_first_part = true;
  std::string label{};  // for `r600cl profile`, in place of the kernel's name

  // Becomes the next part, if there is one.
  bool go_to_next_part() noexcept {
    if (!next_part) return false;
    const std::unique_ptr<Launch> next = std::move(next_part);
    *this = std::move(*next);
    return true;
  }

  u32 control_offset() const { return compiler::dispatch_control_offset(kernel->arguments); }
  void write_control() {
    std::memcpy(&parameters[control_offset() / sizeof(u32)], &control, sizeof control);
  }

  // Without a slicer: records the next piece if the batch has room and time for it. Tells whether
  // that was the rest.
  bool record_piece(Batch& batch);
};

}  // namespace r600cl::runtime
