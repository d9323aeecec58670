#include "simulator/pci/address_space.h"

#include <system_error>

#include <sys/mman.h>

namespace r600cl::sim::pci {
namespace {

using namespace hw::mmio;

constexpr u64 kLargestGartBytes = 4 * kGiB;
constexpr u64 kPage = gart_entry::kPageBytes;

bool is_valid(u64 entry) { return (entry & gart_entry::kValid) != 0; }

bool continues(u64 entry, u64 next) { return next == (is_valid(entry) ? entry + kPage : entry); }

}  // namespace

AddressSpace::AddressSpace(const hw::Chip& chip, RegisterBank& registers, Bus& bus)
    : registers_(registers),
      bus_(bus),
      vram_(chip.board.vram_mib * kMiB),
      gart_(kLargestGartBytes) {}

Memory AddressSpace::gart() const {
  if (!registers_.is_set(kVmContext0Cntl, vm_context_cntl::kEnable)) return {};
  const u64 pages = registers_[kGartLastPage] - registers_[kGartFirstPage] + 1;
  return gart_.memory().first(std::min(pages * kPage, kLargestGartBytes));
}

Submission AddressSpace::everything() const {
  using namespace mc_vm_fb_location;
  return {.windows = {
              {.address = kBase.get(registers_[kMcVmFbLocation]) * kUnitBytes,
               .memory = vram(),
               .writable = true,
               .in_vram = true},
              {.address = registers_[kGartFirstPage] * kPage, .memory = gart(), .writable = true}}};
}

Memory AddressSpace::bytes(u64 address, u64 count) const {
  return everything().from(address, count).memory.first(count);
}

std::span<u32> AddressSpace::words(u64 address, u64 count) const {
  const Memory memory = bytes(round_down(address, sizeof(u32)), count * sizeof(u32));
  return {reinterpret_cast<u32*>(memory.data()), count};
}

void AddressSpace::flush_tlb() {
  const Memory view = gart();
  const size_t pages = view.size() / kPage;
  if (pages == 0) return;
  const auto* table = reinterpret_cast<const u64*>(
      bytes(registers_[kGartTable] * kPage, pages * sizeof(u64)).data());
  tlb_.resize(pages);
  for (size_t page = 0; page < pages;) {
    if (table[page] == tlb_[page]) {
      ++page;
      continue;
    }
    const size_t first = page;
    do {
      tlb_[page] = table[page];
      ++page;
    } while (page < pages && table[page] != tlb_[page] && continues(tlb_[page - 1], table[page]));
    map_run(tlb_[first], view.subspan(first * kPage, (page - first) * kPage));
  }
}

void AddressSpace::map_run(u64 first_entry, Memory view) {
  if (is_valid(first_entry)) {
    bus_.map(first_entry & gart_entry::kAddress, view);
    return;
  }
  // A stray access harms nothing, as on a card, which sends it to a dummy page.
  if (::mmap(view.data(), view.size(), PROT_READ | PROT_WRITE,
             MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot unbind pages of the GART");
  }
}

}  // namespace r600cl::sim::pci
