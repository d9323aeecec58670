// What Linux hands to the chip: packets with their addresses filled in, and the only memory
// that they can reach.
#pragma once

#include <vector>

#include "simulator/shader/state/dispatch.h"

namespace r600cl::sim {

// A range of the GPU's addresses.
struct AddressRange {
  u64 address = 0;
  u64 bytes = 0;

  bool overlaps(const AddressRange& other) const {
    return address < other.address + other.bytes && other.address < address + bytes;
  }
};

// A buffer object, or the end of one, where it lies for one submission.
struct Window {
  u64 address = 0;
  Memory memory;
  bool writable = false;  // it was listed with a write domain
  bool in_vram = false;
};

enum class Engine : u8 { Graphics, Dma };

struct Submission {
  Engine engine = Engine::Graphics;
  std::vector<u32> words;
  std::vector<Window> windows;  // in the order of the relocation table

  // From `address` to the end of its object, which must be `bytes` away at least. Throws Refusal.
  Window from(u64 address, u64 bytes = 1) const;
};

}  // namespace r600cl::sim
