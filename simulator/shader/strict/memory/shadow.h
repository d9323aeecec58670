// Shadow memory: which store of the running dispatch last wrote each dword of memory. It goes by
// host address, so it sees through any number of RATs and resources over the same bytes.
#pragma once

#include <array>
#include <memory>
#include <unordered_map>
#include <vector>

#include "hardware/pm4/registers.h"
#include "simulator/shader/strict/memory/ranges.h"

namespace r600cl::sim {

class Shadow {
 public:
  static constexpr uintptr_t kPageBytes = 4096;

  struct Page {
    static constexpr size_t kDwords = kPageBytes / 4;

    std::array<u32, kDwords> store;  // meaningful only where bytes are written
    // A bit for each byte: those that the last store wrote, and above them those that any wrote.
    std::array<u8, kDwords> bytes;
    std::array<u8, kPageBytes / hw::pm4::kBlockBytes> paths;
  };
  static constexpr u32 kAnyStore = 4;

  static size_t dword_of(uintptr_t address) { return address % kPageBytes / 4; }

  void clear();

  // Null if nothing in it has been written.
  Page* find(uintptr_t address) const {
    Recent& recent = recent_[address / kPageBytes % recent_.size()];
    if (recent.number != address / kPageBytes) recent = look_up(address / kPageBytes);
    return recent.page;
  }

  // `path` is a bit. These return those of all the paths that have written the blocks.
  u8 write_bytes(uintptr_t address, u8 bytes, u32 store, u8 path);
  u8 write(ConstMemory range, u32 store, u8 path);

  // False is certain; true may be wrong for a range of more than a few pages.
  bool may_be_written(uintptr_t first, uintptr_t last) const;
  bool is_written(ConstMemory range) const;

 private:
  struct Recent {
    uintptr_t number = 0;
    Page* page = nullptr;
  };

  Page& page(uintptr_t address) {
    Page* found = find(address);
    return found != nullptr ? *found : add(address);
  }
  Recent look_up(uintptr_t number) const;
  Page& add(uintptr_t address);

  std::unordered_map<uintptr_t, std::unique_ptr<Page>> pages_;
  std::vector<std::unique_ptr<Page>> spare_pages_;  // new memory costs a page fault
  uintptr_t lowest_number_ = ~uintptr_t{0};
  uintptr_t highest_number_ = 0;
  mutable std::array<Recent, 256> recent_{};
};

}  // namespace r600cl::sim
