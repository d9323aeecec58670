#include "simulator/pci/interrupt_ring.h"

#include <algorithm>

namespace r600cl::sim::pci {

using namespace hw::mmio;

void InterruptRing::raise(InterruptSource source) {
  const std::lock_guard lock(mutex_);
  const u32 control = registers_[kIhRbCntl];
  if (!ih_rb_cntl::kEnable.as<bool>(control)) return;

  const InterruptEntry entry = {static_cast<u32>(source)};
  const u32 position = registers_[kIhRbWptr];
  const u64 address = registers_.block_address(kIhRbBase) + position;
  std::ranges::copy(entry, memory_.words(address, entry.size()).begin());

  const u32 next =
      (position + sizeof entry) % (sizeof(u32) << ih_rb_cntl::kLog2Dwords.get(control));
  registers_[kIhRbWptr] = next;
  if (ih_rb_cntl::kWriteBack.as<bool>(control)) {
    memory_.word(registers_.address(kIhRbWptrAddrLo, kIhRbWptrAddrHi)) = next;
  }
  if (registers_.is_set(kIhCntl, ih_cntl::kEnable)) config_.interrupt();
}

}  // namespace r600cl::sim::pci
