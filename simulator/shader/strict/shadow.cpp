#include "simulator/shader/strict/shadow.h"

#include <algorithm>

namespace r600cl::sim {

void Shadow::clear() {
  if (!pages_.empty()) *this = {};
}

const Shadow::Page* Shadow::look_up(uintptr_t address) const {
  last_number_ = address / kPageBytes;
  const auto entry = pages_.find(last_number_);
  last_ = entry != pages_.end() ? entry->second.get() : nullptr;
  return last_;
}

Shadow::Page& Shadow::add(uintptr_t address) {
  const uintptr_t number = address / kPageBytes;
  last_ = pages_.emplace(number, std::make_unique_for_overwrite<Page>()).first->second.get();
  last_number_ = number;
  lowest_number_ = std::min(lowest_number_, number);
  highest_number_ = std::max(highest_number_, number);
  return *last_;
}

bool Shadow::may_be_written(uintptr_t first, uintptr_t last) const {
  if (last / kPageBytes < lowest_number_ || first / kPageBytes > highest_number_) return false;
  return last - first > kPageBytes || find(first) != nullptr || find(last) != nullptr;
}

bool Shadow::is_written(std::span<const std::byte> range) const {
  if (range.empty()) return false;
  const uintptr_t start = address_of(range.data());
  const uintptr_t end = start + range.size();
  const uintptr_t last_number = std::min((end - 1) / kPageBytes, highest_number_);
  for (uintptr_t number = std::max(start / kPageBytes, lowest_number_); number <= last_number;
       ++number) {
    const Page* page = find(number * kPageBytes);
    if (page == nullptr) continue;
    const uintptr_t stop = std::min(end, (number + 1) * kPageBytes);
    for (uintptr_t address = std::max(start, number * kPageBytes); address < stop; address += 4) {
      if (page->bytes[dword_of(address)] != 0) return true;
    }
  }
  return false;
}

}  // namespace r600cl::sim
