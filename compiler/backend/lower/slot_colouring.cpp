#include "compiler/backend/lower/slot_colouring.h"

#include <algorithm>

namespace r600cl::backend {
namespace {

std::vector<std::set<u32>> live_after_each(const std::vector<SlotUser>& nodes) {
  std::vector<std::set<u32>> live(nodes.size());
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t node = nodes.size(); node-- > 0;) {
      const size_t before = live[node].size();
      for (const u32 next : nodes[node].successors) {
        live[node].insert(nodes[next].reads.begin(), nodes[next].reads.end());
        for (const u32 variable : live[next]) {
          if (!nodes[next].writes.contains(variable)) live[node].insert(variable);
        }
      }
      has_grown |= live[node].size() != before;
    }
  }
  return live;
}

}  // namespace

std::map<u32, u32> colour_slots(const std::vector<SlotUser>& nodes) {
  // A write interferes with all that is live after it, even if nothing reads what it wrote.
  std::vector<std::set<u32>> live = live_after_each(nodes);
  std::map<u32, std::set<u32>> interference;
  for (size_t node = 0; node < nodes.size(); ++node) {
    live[node].insert(nodes[node].writes.begin(), nodes[node].writes.end());
    for (const u32 written : nodes[node].writes) {
      for (const u32 other : live[node]) {
        interference[written].insert(other);
        interference[other].insert(written);
      }
    }
  }

  std::map<u32, u32> slots;
  std::vector<u32> owners;
  for (const auto& [variable, others] : interference) {
    std::set<u32> taken;
    for (const u32 other : others) {
      if (const auto slot = slots.find(other); slot != slots.end()) taken.insert(slot->second);
    }
    const auto free =
        std::ranges::find_if(owners, [&](u32 owner) { return !taken.contains(owner); });
    slots[variable] = free != owners.end() ? *free : owners.emplace_back(variable);
  }
  return slots;
}

}  // namespace r600cl::backend
