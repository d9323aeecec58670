// The registers that Linux's radeon driver reaches across the bus, under the names that it gives
// them. Each is followed by a namespace of its fields. No user's command stream may set them.
#pragma once

#include "hardware/pm4/registers.h"

namespace r600cl::hw::mmio {

using pm4::Field;
using pm4::Register;
using pm4::RegisterArray;

inline constexpr u64 kApertureBytes = 256 * kMiB;  // BAR 0: the start of VRAM
inline constexpr u32 kRegisterBytes = 128 * kKiB;  // BAR 2
inline constexpr u32 kPortBytes = 256;             // BAR 4

// The memory controller.

// In MiB, but in bytes on PALM, SUMO and SUMO2. Not zero once the BIOS has set the card up.
inline constexpr Register kConfigMemsize{"CONFIG_MEMSIZE", 0x5428};

inline constexpr Register kMcVmFbLocation{"MC_VM_FB_LOCATION", 0x2024};
namespace mc_vm_fb_location {
inline constexpr Field kBase{"FB_BASE", 15, 0};
inline constexpr u64 kUnitBytes = 16 * kMiB;
}  // namespace mc_vm_fb_location

// The GART is context 0 of the virtual memory unit. Its three addresses count pages.
inline constexpr Register kVmContext0Cntl{"VM_CONTEXT0_CNTL", 0x1410};
namespace vm_context_cntl {
inline constexpr Field kEnable{"ENABLE_CONTEXT", 0};
}
inline constexpr Register kGartTable{"VM_CONTEXT0_PAGE_TABLE_BASE_ADDR", 0x153C};
inline constexpr Register kGartFirstPage{"VM_CONTEXT0_PAGE_TABLE_START_ADDR", 0x155C};
inline constexpr Register kGartLastPage{"VM_CONTEXT0_PAGE_TABLE_END_ADDR", 0x157C};

namespace gart_entry {
inline constexpr u64 kPageBytes = 4096;
inline constexpr u64 kValid = 1;
inline constexpr u64 kAddress = 0xFF'FFFF'F000;
}  // namespace gart_entry

// A write to either flushes the TLB: the first on Evergreen, the second on CAYMAN and ARUBA.
inline constexpr Register kVmContext0RequestResponse{"VM_CONTEXT0_REQUEST_RESPONSE", 0x1470};
namespace vm_request_response {
inline constexpr Field kResponse{"RESPONSE_TYPE", 7, 4};
inline constexpr u32 kDone = 1;
}  // namespace vm_request_response
inline constexpr Register kVmInvalidateRequest{"VM_INVALIDATE_REQUEST", 0x1478};

// The graphics engine.

inline constexpr Register kGrbmStatus{"GRBM_STATUS", 0x8010};
namespace grbm_status {
inline constexpr Field kShaderBusy{"SH_BUSY", 21};
inline constexpr Field kSpiBusy{"SPI_BUSY", 22};
inline constexpr Field kCpBusy{"CP_BUSY", 29};
inline constexpr Field kActive{"GUI_ACTIVE", 31};
}  // namespace grbm_status

inline constexpr Register kGrbmSoftReset{"GRBM_SOFT_RESET", 0x8020};
namespace grbm_soft_reset {
inline constexpr Field kCp{"SOFT_RESET_CP", 0};
}

inline constexpr Register kCpMeCntl{"CP_ME_CNTL", 0x86D8};
namespace cp_me_cntl {
inline constexpr Field kPfpHalt{"CP_PFP_HALT", 26};
inline constexpr Field kMeHalt{"CP_ME_HALT", 28};
}  // namespace cp_me_cntl

// The ring's base counts blocks, and its pointers dwords.
inline constexpr Register kCpRbBase{"CP_RB_BASE", 0xC100};
inline constexpr Register kCpRbCntl{"CP_RB_CNTL", 0xC104};
namespace cp_rb_cntl {
inline constexpr Field kLog2Qwords{"RB_BUFSZ", 5, 0};
inline constexpr Field kNoWriteBack{"RB_NO_UPDATE", 27};
}  // namespace cp_rb_cntl
inline constexpr Register kCpRbRptr{"CP_RB_RPTR", 0x8700};
inline constexpr Register kCpRbWptr{"CP_RB_WPTR", 0xC114};
inline constexpr Register kCpRbRptrAddr{"CP_RB_RPTR_ADDR", 0xC10C};
inline constexpr Register kCpRbRptrAddrHi{"CP_RB_RPTR_ADDR_HI", 0xC110};

inline constexpr Register kCpIntCntl{"CP_INT_CNTL", 0xC124};
namespace cp_int_cntl {
inline constexpr Field kEndOfPipe{"TIME_STAMP_INT_ENABLE", 26};
}

// Those that the mask names are also written to the block at SCRATCH_ADDR.
inline constexpr RegisterArray kScratch{.name = "SCRATCH_REG#", .first = 0x8500, .count = 8};
inline constexpr Register kScratchUmsk{"SCRATCH_UMSK", 0x8540};
inline constexpr Register kScratchAddr{"SCRATCH_ADDR", 0x8544};

// A write to the first latches the clock in the other two.
inline constexpr Register kCaptureClock{"RLC_CAPTURE_GPU_CLOCK_COUNT", 0x3F40};
inline constexpr Register kClockLow{"RLC_GPU_CLOCK_COUNT_LSB", 0x3F38};
inline constexpr Register kClockHigh{"RLC_GPU_CLOCK_COUNT_MSB", 0x3F3C};

// The DMA engines; only CAYMAN and ARUBA use the second. A base counts blocks, a pointer bytes.

inline constexpr u32 kDmaEngineCount = 2;
constexpr RegisterArray dma_register(std::string_view name, u32 first) {
  return {.name = name, .first = first, .count = kDmaEngineCount, .stride = 0x800};
}

inline constexpr RegisterArray kDmaRbCntl = dma_register("DMA#_RB_CNTL", 0xD000);
namespace dma_rb_cntl {
inline constexpr Field kEnable{"DMA_RB_ENABLE", 0};
inline constexpr Field kLog2Dwords{"DMA_RB_SIZE", 5, 1};
inline constexpr Field kWriteBack{"DMA_RPTR_WRITEBACK_ENABLE", 12};
}  // namespace dma_rb_cntl
inline constexpr RegisterArray kDmaRbBase = dma_register("DMA#_RB_BASE", 0xD004);
inline constexpr RegisterArray kDmaRbRptr = dma_register("DMA#_RB_RPTR", 0xD008);
inline constexpr RegisterArray kDmaRbWptr = dma_register("DMA#_RB_WPTR", 0xD00C);
inline constexpr RegisterArray kDmaRbRptrAddrHi = dma_register("DMA#_RB_RPTR_ADDR_HI", 0xD01C);
inline constexpr RegisterArray kDmaRbRptrAddrLo = dma_register("DMA#_RB_RPTR_ADDR_LO", 0xD020);

inline constexpr RegisterArray kDmaCntl = dma_register("DMA#_CNTL", 0xD02C);
namespace dma_cntl {
inline constexpr Field kTrapEnable{"TRAP_ENABLE", 0};
}

inline constexpr RegisterArray kDmaStatus = dma_register("DMA#_STATUS_REG", 0xD034);
namespace dma_status {
inline constexpr Field kIdle{"DMA_IDLE", 0};
}

// The interrupt handler's ring. Its base counts blocks, and its pointer bytes.

inline constexpr Register kIhRbCntl{"IH_RB_CNTL", 0x3E00};
namespace ih_rb_cntl {
inline constexpr Field kEnable{"IH_RB_ENABLE", 0};
inline constexpr Field kLog2Dwords{"IH_RB_SIZE", 5, 1};
inline constexpr Field kWriteBack{"IH_WPTR_WRITEBACK_ENABLE", 8};
}  // namespace ih_rb_cntl
inline constexpr Register kIhRbBase{"IH_RB_BASE", 0x3E04};
inline constexpr Register kIhRbWptr{"IH_RB_WPTR", 0x3E0C};
inline constexpr Register kIhRbWptrAddrHi{"IH_RB_WPTR_ADDR_HI", 0x3E10};
inline constexpr Register kIhRbWptrAddrLo{"IH_RB_WPTR_ADDR_LO", 0x3E14};

inline constexpr Register kIhCntl{"IH_CNTL", 0x3E18};
namespace ih_cntl {
inline constexpr Field kEnable{"ENABLE_INTR", 0};
}

// An entry of that ring has four words, of which this is the first.
enum class InterruptSource : u8 { EndOfPipe = 181, Dma0Trap = 224, Dma1Trap = 244 };
using InterruptEntry = std::array<u32, 4>;

}  // namespace r600cl::hw::mmio
