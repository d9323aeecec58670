#include "simulator/shader/strict/memory/mixed_reads.h"

#include <fmt/format.h>

namespace r600cl::sim {

bool MixedReads::are_possible(const Launch& launch) {
  std::vector<Memory> cached;
  std::vector<Memory> uncached;
  for (const auto& resource : launch.resources) {
    if (!resource || hw::pm4::resource_type(resource->words) != hw::pm4::ResourceType::Buffer)
      continue;
    (hw::pm4::BufferResource::decode(resource->words).uncached ? uncached : cached)
        .push_back(resource->memory);
  }
  return std::ranges::find_first_of(cached, uncached, overlap) != cached.end();
}

void MixedReads::add(const Launch& launch, Line line, u64 offset, u32 item) {
  if (lines_.insert(line).first->second == line.second) return;
  launch.refuse(hw::Rule::MixedReads,
                fmt::format("the line of byte {} is read in both ways", offset), item);
}

}  // namespace r600cl::sim
