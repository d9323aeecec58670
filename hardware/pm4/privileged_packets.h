// The packets that only Linux's radeon driver may send, on the graphics ring and the DMA rings.
#pragma once

#include "hardware/pm4/dma_ring.h"
#include "hardware/pm4/packets.h"

namespace r600cl::hw::pm4 {

enum class PrivilegedOpcode : u8 {
  ModeControl = 0x18,
  IndirectBuffer = 0x32,  // address, its high byte, length
  MemSemaphore = 0x39,    // address, its high byte and the action
  MeInitialize = 0x44,
  PreambleControl = 0x4A,
};

// A packet of type 0 sets registers from this one on. Its header has the COUNT of type 3.
inline constexpr Field kFirstRegister{"BASE_INDEX", 15, 0};  // in dwords

namespace indirect_buffer {
inline constexpr Field kWords{"IB_SIZE", 19, 0};
}

namespace mem_semaphore {
inline constexpr Field kAction{"SEM_SEL", 31, 29};
inline constexpr u32 kSignal = 6;  // 7 waits
}  // namespace mem_semaphore

// In EVENT_WRITE_EOP, beside the address's high byte: not zero asks for an interrupt.
inline constexpr Field kEopInterrupt{"INT_SEL", 25, 24};

namespace dma_ring {

// An address takes two words: the low one, then the high byte.
enum class PrivilegedCommand : u8 {
  Write = 0x2,           // address, then COUNT words of data
  IndirectBuffer = 0x4,  // address, with the length beside its high byte
  Semaphore = 0x5,       // address
  Fence = 0x6,           // address, value
  Trap = 0x7,
  RegisterWrite = 0x9,  // register, value
};

// A write that makes COUNT / 2 page table entries. After the address come three 64-bit values: the
// entries' flags, the first page, and the distance between pages.
inline constexpr Field kMakesPageTable{"PTE_PDE", 21};

inline constexpr Field kIndirectWords{"IB_SIZE", 31, 12};
inline constexpr Field kSignals{"SIGNAL", 22};

}  // namespace dma_ring
}  // namespace r600cl::hw::pm4
