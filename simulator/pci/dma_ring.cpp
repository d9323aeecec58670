#include "simulator/pci/dma_ring.h"

#include "hardware/pm4/privileged_packets.h"
#include "simulator/processor/transfers.h"

namespace r600cl::sim::pci {

using namespace hw::mmio;
using namespace hw::pm4::dma_ring;
using hw::pm4::high_word;
using hw::pm4::join_address;
using hw::pm4::low_word;

u64 DmaRing::Cursor::take_qword() {
  const u32 low = take();
  return low | u64{take()} << 32;
}

u64 DmaRing::Cursor::take_address() {
  const u64 both = take_qword();
  return join_address(low_word(both), high_word(both));
}

DmaRing::DmaRing(SharedUnits& card, u32 engine)
    : card_(card),
      engine_(engine),
      thread_(card.options, [this] { return has_work(); }, [this] { step(); }) {}

void DmaRing::wake() {
  if (is_enabled()) {
    thread_.wake();
  } else {
    thread_.reset();
  }
}

bool DmaRing::is_enabled() const {
  return card_.registers.is_set(kDmaRbCntl[engine_], dma_rb_cntl::kEnable);
}

bool DmaRing::has_work() const {
  RegisterBank& registers = card_.registers;
  return is_enabled() && registers[kDmaRbRptr[engine_]] != registers[kDmaRbWptr[engine_]];
}

void DmaRing::step() {
  RegisterBank& registers = card_.registers;
  const u32 control = registers[kDmaRbCntl[engine_]];
  Cursor ring{.words = card_.memory.words(registers.block_address(kDmaRbBase[engine_]),
                                          u64{1} << dma_rb_cntl::kLog2Dwords.get(control)),
              .position = registers[kDmaRbRptr[engine_]] / sizeof(u32)};
  execute(ring);

  const u32 next = ring.position % ring.words.size() * sizeof(u32);
  registers[kDmaRbRptr[engine_]] = next;
  if (dma_rb_cntl::kWriteBack.as<bool>(control)) {
    card_.memory.word(registers.address(kDmaRbRptrAddrLo[engine_], kDmaRbRptrAddrHi[engine_])) =
        next;
  }
}

void DmaRing::execute(Cursor& cursor) {
  const u32 header = cursor.take();
  switch (kCommand.as<Command>(header)) {
    case Command::Copy: return transfer(header, kCopyWords, cursor);
    case Command::Fill: return transfer(header, kFillWords, cursor);
    case Command::Nop: return;
  }
  switch (kCommand.as<PrivilegedCommand>(header)) {
    case PrivilegedCommand::Write: return write(header, cursor);
    case PrivilegedCommand::IndirectBuffer: return run_indirect_buffer(cursor);
    case PrivilegedCommand::Semaphore: return use_semaphore(header, cursor);
    case PrivilegedCommand::Fence: {
      const u64 address = cursor.take_address();
      card_.memory.word(address) = cursor.take();
      return;
    }
    case PrivilegedCommand::Trap: return trap();
    case PrivilegedCommand::RegisterWrite:  // flushes a cache that the simulated card does not have
      cursor.take_qword();
      return;
  }
  throw Refusal(fmt::format("the DMA packet {:#010x} is not simulated", header));
}

void DmaRing::write(u32 header, Cursor& cursor) {
  const std::span<u32> target = card_.memory.words(cursor.take_address(), kCount.get(header));
  if (!kMakesPageTable.as<bool>(header)) {
    for (u32& word : target) word = cursor.take();
    return;
  }
  const u64 flags = cursor.take_qword();
  const u64 first_page = cursor.take_qword();
  const u64 distance = cursor.take_qword();
  for (size_t i = 0; i < target.size() / 2; ++i) {
    const u64 entry = (first_page + i * distance) | flags;
    target[2 * i] = low_word(entry);
    target[2 * i + 1] = high_word(entry);
  }
}

void DmaRing::transfer(u32 header, u32 packet_words, Cursor& cursor) {
  const auto kind = kKind.as<CopyKind>(header);
  if (kind != CopyKind::Dwords && kind != CopyKind::Bytes) throw Refusal("tiling is not simulated");
  thread_.release_bus();
  Submission submission = card_.memory.everything();
  submission.words = {header};
  while (submission.words.size() < packet_words) submission.words.push_back(cursor.take());
  Clock unused;
  Transfers(card_.chip, card_.options, submission, unused).run_dma_ring();
}

void DmaRing::use_semaphore(u32 header, Cursor& cursor) {
  const auto counter = card_.memory.word(cursor.take_address());
  if (kSignals.as<bool>(header)) {
    card_.semaphores.signal(counter);
  } else {
    thread_.release_bus();
    card_.semaphores.wait(counter, thread_.cancelled());
  }
}

void DmaRing::run_indirect_buffer(Cursor& cursor) {
  const u32 low = cursor.take();
  const u32 high = cursor.take();
  Cursor buffer{card_.memory.words(join_address(low, high), kIndirectWords.get(high))};
  while (buffer.position < buffer.words.size()) execute(buffer);
}

void DmaRing::trap() {
  if (!card_.registers.is_set(kDmaCntl[engine_], dma_cntl::kTrapEnable)) return;
  card_.interrupts.raise(engine_ == 0 ? InterruptSource::Dma0Trap : InterruptSource::Dma1Trap);
}

}  // namespace r600cl::sim::pci
