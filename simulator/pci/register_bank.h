#pragma once

#include <array>
#include <atomic>

#include "hardware/mmio/registers.h"
#include "hardware/pm4/packets.h"

namespace r600cl::sim::pci {

// The values of the card's registers, shared by the bus and the engines. All start as zero.
class RegisterBank {
 public:
  using Register = hw::mmio::Register;

  std::atomic<u32>& operator[](const Register& reg) { return values_.at(reg.address / 4); }

  bool is_set(const Register& reg, const hw::mmio::Field& flag) {
    return flag.as<bool>((*this)[reg]);
  }

  u64 block_address(const Register& reg) { return u64{(*this)[reg]} * hw::pm4::kBlockBytes; }
  u64 address(const Register& low, const Register& high) {
    return hw::pm4::join_address((*this)[low], (*this)[high]);
  }

 private:
  std::array<std::atomic<u32>, hw::mmio::kRegisterBytes / 4> values_{};
};

}  // namespace r600cl::sim::pci
