#include "simulator/pci/card.h"

namespace r600cl::sim::pci {

using namespace hw::mmio;

Card::Card(const hw::Chip& chip, Options options, Bus& bus)
    : units_(chip, std::move(options), bus) {
  const bool in_bytes = chip.is_apu && !chip.is_cayman();
  units_.registers[kConfigMemsize] = chip.board.vram_mib * (in_bytes ? kMiB : 1);
}

void Card::write_config(u32 offset, u32 bytes, u32 value) {
  const bool was_powered = units_.config.is_powered();
  units_.config.write(offset, bytes, value);
  if (was_powered && !units_.config.is_powered()) units_.memory.lose_vram();
}

std::optional<u32> Card::register_at(u64 address) const {
  const u64 offset = address - units_.config.registers_address();
  return offset < kRegisterBytes ? std::optional<u32>(offset) : std::nullopt;
}

// Linux takes an engine that is busy for too long for a hung one. It cannot know how slow the
// simulation is, so the engines say that they are busy only when they do hang.
u32 Card::read(u64 address) {
  const std::optional<u32> offset = register_at(address);
  if (!offset) return 0;
  switch (*offset) {
    case kGrbmStatus.address: {
      using namespace grbm_status;
      return graphics_.is_hung()
                 ? kActive(true) | kCpBusy(true) | kSpiBusy(true) | kShaderBusy(true)
                 : 0;
    }
    case kDmaStatus[0].address: return dma_status::kIdle(!dma_[0].is_hung());
    case kDmaStatus[1].address: return dma_status::kIdle(!dma_[1].is_hung());
    case kVmContext0RequestResponse.address:
      return vm_request_response::kResponse(vm_request_response::kDone);
    default: return units_.registers[{.address = *offset}];
  }
}

void Card::write(u64 address, u32 value) {
  const std::optional<u32> offset = register_at(address);
  if (!offset) return;
  units_.registers[{.address = *offset}] = value;
  switch (*offset) {
    case kVmContext0RequestResponse.address:
    case kVmInvalidateRequest.address: units_.memory.flush_tlb(); break;
    case kCpMeCntl.address:
    case kCpRbWptr.address: graphics_.wake(); break;
    case kDmaRbCntl[0].address:
    case kDmaRbWptr[0].address: dma_[0].wake(); break;
    case kDmaRbCntl[1].address:
    case kDmaRbWptr[1].address: dma_[1].wake(); break;
    case kGrbmSoftReset.address:
      if (grbm_soft_reset::kCp.as<bool>(value)) graphics_.reset();
      break;
    case kCaptureClock.address: {
      const u64 ticks = graphics_.clock().ticks();
      units_.registers[kClockLow] = hw::pm4::low_word(ticks);
      units_.registers[kClockHigh] = hw::pm4::high_word(ticks);
      break;
    }
    default: break;
  }
}

}  // namespace r600cl::sim::pci
