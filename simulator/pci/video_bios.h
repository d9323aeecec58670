#pragma once

#include <vector>

#include "hardware/family.h"

namespace r600cl::sim::pci {

inline constexpr u32 kVideoBiosBytes = 2048;

// The least ATOM BIOS that Linux accepts: the board's clocks, no display outputs, and no code.
std::vector<u8> video_bios(const hw::Chip& chip);

}  // namespace r600cl::sim::pci
