#include "simulator/processor/transfers.h"

#include <algorithm>
#include <cstring>

#include "hardware/pm4/dma_ring.h"
#include "hardware/pm4/packets.h"

namespace r600cl::sim {
namespace {

// Round figures, as no measurement is at hand: a packet's start-up, and PCI Express 2.0 x16.
constexpr u64 kStartNanoseconds = 500;
constexpr u64 kBusMbPerSecond = 6000;

}  // namespace

Window Transfers::to_write(AddressRange range) const {
  const Window window = submission_.from(range.address, range.bytes);
  options_.require(window.writable, hw::Rule::BadState,
                   "the destination's object is listed without a write domain");
  options_.require(range.bytes > 0, hw::Rule::BadState, "the transfer is empty");
  return window;
}

void Transfers::take_time(u64 bytes, u32 passes, bool all_in_vram) {
  u64 mb_per_second = chip_.board.memory_mb_per_second / passes;
  if (!all_in_vram && !chip_.is_apu) mb_per_second = std::min(mb_per_second, kBusMbPerSecond);
  clock_.advance(kStartNanoseconds + bytes * 1000 / mb_per_second);
}

void Transfers::copy(u64 source, AddressRange destination) {
  const Window from = submission_.from(source, destination.bytes);
  const Window to = to_write(destination);
  options_.require(!destination.overlaps({source, destination.bytes}), hw::Rule::BadState,
                   "the source and the destination overlap");
  std::memmove(to.memory.data(), from.memory.data(), destination.bytes);
  take_time(destination.bytes, 2, from.in_vram && to.in_vram);
}

void Transfers::fill(u32 value, AddressRange destination) {
  if ((destination.address | destination.bytes) % sizeof value != 0) {
    throw Refusal("a fill must cover whole, aligned dwords");
  }
  const Window to = to_write(destination);
  std::fill_n(reinterpret_cast<u32*>(to.memory.data()), destination.bytes / sizeof value, value);
  take_time(destination.bytes, 1, to.in_vram);
}

void Transfers::store(u64 value, AddressRange destination) {
  if (destination.address % destination.bytes != 0) {
    throw Refusal(fmt::format("the address is not a multiple of {}", destination.bytes));
  }
  std::byte* place = to_write(destination).memory.data();
  if (destination.bytes == sizeof(u64)) {
    std::atomic_ref(*reinterpret_cast<u64*>(place)).store(value, std::memory_order_release);
  } else {
    std::atomic_ref(*reinterpret_cast<u32*>(place))
        .store(static_cast<u32>(value), std::memory_order_release);
  }
}

void Transfers::run_dma_ring() {
  using namespace hw::pm4::dma_ring;
  using hw::pm4::join_address;
  // Linux has let only whole packets of these three kinds through.
  for (std::span<const u32> words = submission_.words; !words.empty();) {
    const u64 count = kCount.get(words[0]);
    switch (kCommand.as<Command>(words[0])) {
      case Command::Copy:
        copy(join_address(words[2], words[4]),
             {join_address(words[1], words[3]),
              kKind.as<CopyKind>(words[0]) == CopyKind::Bytes ? count : 4 * count});
        words = words.subspan(kCopyWords);
        break;
      case Command::Fill:
        fill(words[2], {join_address(words[1], kFillAddressHigh.get(words[3])), 4 * count});
        words = words.subspan(kFillWords);
        break;
      case Command::Nop: words = words.subspan(1); break;
    }
  }
}

}  // namespace r600cl::sim
