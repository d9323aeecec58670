// The GPU's addresses: VRAM, and the GART's view of the machine's memory, where the driver's
// registers put them.
//
// The simulator wants each to be contiguous on the host. So the host's own page tables stand for
// the GART's TLB: a flush maps the pages whose entries have changed.
#pragma once

#include "hardware/family.h"
#include "simulator/drm/pages.h"
#include "simulator/pci/bus.h"
#include "simulator/pci/register_bank.h"
#include "simulator/processor/submission.h"

namespace r600cl::sim::pci {

// Accesses throw Refusal for an address in neither range.
class AddressSpace {
 public:
  AddressSpace(const hw::Chip& chip, RegisterBank& registers, Bus& bus);

  Memory vram() const { return vram_.memory(); }
  void lose_vram() { vram_.spoil(); }
  void flush_tlb();

  // A submission without words, which can reach everything.
  Submission everything() const;

  Memory bytes(u64 address, u64 count) const;
  std::span<u32> words(u64 address, u64 count) const;
  std::atomic_ref<u32> word(u64 address) const { return std::atomic_ref(words(address, 1)[0]); }

 private:
  Memory gart() const;
  void map_run(u64 first_entry, Memory view);

  RegisterBank& registers_;
  Bus& bus_;
  Pages vram_;
  Pages gart_;
  std::vector<u64> tlb_;  // the entries as last mapped
};

}  // namespace r600cl::sim::pci
