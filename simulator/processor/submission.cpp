#include "simulator/processor/submission.h"

#include "simulator/processor/options.h"

namespace r600cl::sim {

Window Submission::from(u64 address, u64 bytes) const {
  for (const Window& window : windows) {
    const u64 offset = address - window.address;
    if (offset >= window.memory.size()) continue;
    if (bytes > window.memory.size() - offset) break;
    return {address, window.memory.subspan(offset), window.writable, window.in_vram};
  }
  throw Refusal(fmt::format("{} bytes at {:#x} lie in none of the submission's buffer objects",
                            bytes, address));
}

}  // namespace r600cl::sim
