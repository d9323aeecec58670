#include "simulator/shader/strict/memory/shadow.h"

#include <algorithm>
#include <utility>

namespace r600cl::sim {

namespace {

constexpr u8 kWholeDword = 0xF;
constexpr size_t kBlockDwords = hw::pm4::kBlockBytes / 4;
constexpr size_t kMaxSparePages = 32 * kMiB / sizeof(Shadow::Page);

}  // namespace

void Shadow::clear() {
  if (pages_.empty()) return;
  auto spare_pages = std::move(spare_pages_);
  for (auto& [number, page] : std::exchange(*this, {}).pages_) {
    if (spare_pages.size() < kMaxSparePages) spare_pages.push_back(std::move(page));
  }
  spare_pages_ = std::move(spare_pages);
}

Shadow::Recent Shadow::look_up(uintptr_t number) const {
  const auto entry = pages_.find(number);
  return {number, entry != pages_.end() ? entry->second.get() : nullptr};
}

Shadow::Page& Shadow::add(uintptr_t address) {
  const uintptr_t number = address / kPageBytes;
  if (spare_pages_.empty()) spare_pages_.push_back(std::make_unique_for_overwrite<Page>());
  Page* added = pages_.emplace(number, std::move(spare_pages_.back())).first->second.get();
  spare_pages_.pop_back();
  added->bytes = {};
  added->paths = {};
  recent_[number % recent_.size()] = {number, added};
  lowest_number_ = std::min(lowest_number_, number);
  highest_number_ = std::max(highest_number_, number);
  return *added;
}

u8 Shadow::write_bytes(uintptr_t address, u8 bytes, u32 store, u8 path) {
  Page& written = page(address);
  const size_t dword = dword_of(address);
  u8& marks = written.bytes[dword];
  if (marks == 0 || written.store[dword] != store) marks &= kWholeDword << kAnyStore;
  marks |= bytes | bytes << kAnyStore;
  written.store[dword] = store;
  return written.paths[dword / kBlockDwords] |= path;
}

u8 Shadow::write(ConstMemory range, u32 store, u8 path) {
  u8 paths = 0;
  const uintptr_t end = address_of(range.data()) + range.size();
  for (uintptr_t address = address_of(range.data()); address != end;) {
    if (address % 4 != 0 || end - address < 8) {
      const size_t count = std::min(end - address, 4 - address % 4);
      paths |= write_bytes(address, ((1U << count) - 1) << address % 4, store, path);
      address += count;
      continue;
    }
    Page& written = page(address);
    const size_t dword = dword_of(address);
    const size_t count = std::min((end - address) / 4, kBlockDwords - dword % kBlockDwords);
    std::fill_n(&written.store[dword], count, store);
    std::fill_n(&written.bytes[dword], count, kWholeDword | kWholeDword << kAnyStore);
    paths |= written.paths[dword / kBlockDwords] |= path;
    address += 4 * count;
  }
  return paths;
}

bool Shadow::may_be_written(uintptr_t first, uintptr_t last) const {
  if (last / kPageBytes < lowest_number_ || first / kPageBytes > highest_number_) return false;
  return last - first > kPageBytes || find(first) != nullptr || find(last) != nullptr;
}

bool Shadow::is_written(ConstMemory range) const {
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
