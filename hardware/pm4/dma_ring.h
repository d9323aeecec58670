// The packets of the separate DMA engine. Our driver copies with CP_DMA; Mesa also uses these.
#pragma once

#include "hardware/pm4/field.h"

namespace r600cl::hw::pm4::dma_ring {

inline constexpr Field kCommand{"CMD", 31, 28};
inline constexpr Field kKind{"SUB_CMD", 27, 20};
inline constexpr Field kCount{"COUNT", 19, 0};

enum class Command : u8 { Copy = 0x3, Fill = 0xD, Nop = 0xF };
enum class CopyKind : u8 { Dwords = 0x00, Bytes = 0x40 };

// After the header: destination, source, and the high bytes of the two.
inline constexpr u32 kCopyWords = 5;

// After the header: destination, value, and the destination's high byte in this field.
inline constexpr u32 kFillWords = 4;
inline constexpr Field kFillAddressHigh{"DST_ADDR_HI", 23, 16};

}  // namespace r600cl::hw::pm4::dma_ring
