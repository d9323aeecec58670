#include "simulator/pci/config_space.h"

#include <linux/pci_regs.h>

#include "hardware/mmio/registers.h"
#include "simulator/pci/video_bios.h"
#include "support/guest_card.h"

namespace r600cl::sim::pci {
namespace {

// Where the capabilities lie.
constexpr u32 kPower = 0x50;
constexpr u32 kMsi = 0x58;

constexpr u32 kPowerVersion = 3;

// A BAR tells its size by the address bits that can be written.
constexpr u32 address_bits(u64 bytes) { return ~static_cast<u32>(bytes - 1); }

}  // namespace

ConfigSpace::ConfigSpace(const hw::Chip& chip, Bus& bus) : bus_(bus) {
  using namespace hw::mmio;
  define(PCI_VENDOR_ID, 2, hw::kAmdPciVendor);
  define(PCI_DEVICE_ID, 2, chip.board.pci_id);
  define(PCI_COMMAND, 2, 0,
         PCI_COMMAND_IO | PCI_COMMAND_MEMORY | PCI_COMMAND_MASTER | PCI_COMMAND_INTX_DISABLE);
  define(PCI_STATUS, 2, PCI_STATUS_CAP_LIST);
  define(PCI_CLASS_PROG, 3, kClassCode);
  define(PCI_BASE_ADDRESS_0, 4, PCI_BASE_ADDRESS_MEM_PREFETCH, address_bits(kApertureBytes));
  define(PCI_BASE_ADDRESS_2, 4, PCI_BASE_ADDRESS_SPACE_MEMORY, address_bits(kRegisterBytes));
  define(PCI_BASE_ADDRESS_4, 4, PCI_BASE_ADDRESS_SPACE_IO, address_bits(kPortBytes));
  define(PCI_ROM_ADDRESS, 4, 0, address_bits(kVideoBiosBytes) | PCI_ROM_ADDRESS_ENABLE);
  define(PCI_INTERRUPT_LINE, 1, 0, 0xFF);
  define(PCI_INTERRUPT_PIN, 1, 1);
  define(PCI_CAPABILITY_LIST, 1, kPower);

  define(kPower + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_PM);
  define(kPower + PCI_CAP_LIST_NEXT, 1, kMsi);
  define(kPower + PCI_PM_PMC, 2, kPowerVersion);
  define(kPower + PCI_PM_CTRL, 2, 0, PCI_PM_CTRL_STATE_MASK);

  define(kMsi + PCI_CAP_LIST_ID, 1, PCI_CAP_ID_MSI);
  define(kMsi + PCI_MSI_FLAGS, 2, 0, PCI_MSI_FLAGS_ENABLE);
  define(kMsi + PCI_MSI_ADDRESS_LO, 4, 0, address_bits(4));
  define(kMsi + PCI_MSI_DATA_32, 2, 0, 0xFFFF);

  for (u32 i = 0; i < kAllowedRuleBytes; ++i) define(kAllowedRuleOffset + i, 1, 0, 0xFF);
}

void ConfigSpace::define(u32 offset, u32 bytes, u32 value, u32 writable) {
  for (u32 i = 0; i < bytes; ++i) {
    bytes_.at(offset + i) = {static_cast<u8>(value >> 8 * i), static_cast<u8>(writable >> 8 * i)};
  }
}

u32 ConfigSpace::read(u32 offset, u32 bytes) const {
  if (!fits_within(offset, bytes, bytes_.size())) return 0;
  const std::lock_guard lock(mutex_);
  u32 value = 0;
  for (u32 i = 0; i < bytes; ++i) value |= u32{bytes_[offset + i].value} << 8 * i;
  return value;
}

void ConfigSpace::write(u32 offset, u32 bytes, u32 value) {
  if (!fits_within(offset, bytes, bytes_.size())) return;
  const std::lock_guard lock(mutex_);
  for (u32 i = 0; i < bytes; ++i) {
    Byte& byte = bytes_[offset + i];
    byte.value = (byte.value & ~byte.writable) | (value >> 8 * i & byte.writable);
  }
}

u64 ConfigSpace::registers_address() const {
  return read(PCI_BASE_ADDRESS_2, 4) & PCI_BASE_ADDRESS_MEM_MASK;
}

bool ConfigSpace::is_powered() const {
  return (read(kPower + PCI_PM_CTRL, 2) & PCI_PM_CTRL_STATE_MASK) == 0;
}

std::string ConfigSpace::allowed_rule() const {
  std::string name;
  while (const u32 letter = read(kAllowedRuleOffset + name.size(), 1))
    name += static_cast<char>(letter);
  return name;
}

void ConfigSpace::interrupt() const {
  if ((read(kMsi + PCI_MSI_FLAGS, 2) & PCI_MSI_FLAGS_ENABLE) == 0) return;
  bus_.interrupt(read(kMsi + PCI_MSI_ADDRESS_LO, 4), read(kMsi + PCI_MSI_DATA_32, 2));
}

}  // namespace r600cl::sim::pci
