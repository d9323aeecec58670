// Prints what a launch left in its printf buffer (compiler/abi/printf.h).
#pragma once

#include <cstddef>
#include <cstdio>
#include <span>

#include "support/types.h"

namespace r600cl::runtime {

// `buffer` is the header and all the room for records. A wild kernel may have overwritten it, so
// nothing in it is trusted. Returns false if some calls had found it full.
bool print_records(std::FILE* out, const std::byte* buffer, std::span<const u8> constants);

}  // namespace r600cl::runtime
