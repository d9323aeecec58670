// Generated kernels that are slow to build. Each is `kernel void k(global ulong* out)`, for 32
// elements.
#pragma once

#include <string>

namespace r600cl::bench {

// The usual init, update and final round a block function of 80 rounds, which has 49 callers.
std::string streaming_hash();
// States joined by `goto`. Each may fall back to an earlier one, so the loops nest deeply.
std::string falling_states(int count);
// Each may jump anywhere, so the loops have many entries.
std::string jumping_states(int count);
std::string nested_ifs(int depth);
// Every counter is live in all the loops inside its own.
std::string nested_loops(int depth);
std::string carried_values(int count);

}  // namespace r600cl::bench
