// The thirteen chips of the Evergreen and Northern Islands generations.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/types.h"

namespace r600cl::hw {

inline constexpr u16 kAmdPciVendor = 0x1002;

// Program binaries store these numbers.
enum class Family : u8 {
  Cedar,
  Redwood,
  Juniper,
  Cypress,
  Hemlock,
  Palm,
  Sumo,
  Sumo2,
  Barts,
  Turks,
  Caicos,
  Cayman,
  Aruba,
};

// Where ALU_PUSH_BEFORE cannot be trusted.
enum class PushErratum : u8 { None, StackRowEdge, NestedLoops };

// A common board with all of the chip's units enabled: what the simulator presents.
struct Board {
  std::string_view name;
  u16 pci_id;
  u32 engine_mhz;
  u32 memory_mb_per_second;
  u32 vram_mib;
};

struct Chip {
  Family family;
  std::string_view name;  // "CEDAR"
  std::string_view llvm_cpu;
  u32 shader_engines = 1;
  u32 simds_per_engine;
  u32 pipes = 4;
  u32 wave_lanes = 64;
  u32 wave_slots = 248;     // of each shader engine; the driver gives compute all of them
  u32 stack_entries = 256;  // of each shader engine
  u32 lds_dwords = 8192;    // of each SIMD
  PushErratum push_erratum = PushErratum::StackRowEdge;
  bool has_fma = false;  // and doubles
  bool has_vertex_cache = false;
  bool is_apu = false;
  Board board;

  // CAYMAN and ARUBA have four ALU slots, and packets of their own; the others have five.
  constexpr bool is_cayman() const { return family >= Family::Cayman; }
  constexpr u32 alu_slots() const { return is_cayman() ? 4 : 5; }
  constexpr u32 simds() const { return shader_engines * simds_per_engine; }

  // The most local memory that one work-group can have.
  constexpr u32 local_bytes() const { return lds_dwords * 4; }

  // Lanes by which a work-group's wavefronts are counted and its registers budgeted. Only CAICOS
  // differs from wave_lanes: sources disagree on its width, and the narrower reading is safe for
  // both.
  constexpr u32 budget_lanes() const { return 16 * pipes; }
  constexpr u32 budget_waves(u32 work_items) const { return divide_up(work_items, budget_lanes()); }
};

std::span<const Chip> all_chips();
const Chip& chip_of(Family family);

// Null for a device or a name that is not one of ours. Names match in either case.
const Chip* find_chip(u32 pci_id);
const Chip* find_chip(std::string_view name);

// "cedar, redwood, ...", for messages.
std::string chip_names();

}  // namespace r600cl::hw
