#include "simulator/pci/graphics_ring.h"

#include "hardware/pm4/privileged_packets.h"

namespace r600cl::sim::pci {
namespace {

using namespace hw::mmio;
using namespace hw::pm4;

constexpr u32 kHalted = cp_me_cntl::kMeHalt(true) | cp_me_cntl::kPfpHalt(true);
constexpr RegisterSpace kConfigSpace = *space_of(Opcode::SetConfigReg);

std::optional<u32> scratch_index(u32 address) {
  const u32 index = (address - kScratch.first) / kScratch.stride;
  return index < kScratch.count ? std::optional(index) : std::nullopt;
}

// Linux tests a ring with a buffer that sets a scratch register, which no program may do.
bool is_ring_test(const PacketView& first) {
  return first.opcode == Opcode::SetConfigReg && scratch_index(first_register(first, kConfigSpace));
}

// Linux lets through packets that we do not simulate, such as those that draw.
void require_simulated(std::span<const u32> words) {
  PacketReader reader(words);
  while (const auto packet = reader.next()) {
    if (!is_well_formed(*packet)) throw MalformedStream("unknown packet\n" + print(*packet));
  }
}

}  // namespace

GraphicsRing::GraphicsRing(SharedUnits& card)
    : card_(card),
      options_(card.options),
      thread_(card.options, [this] { return has_work(); }, [this] { step(); }) {
  reset();
}

void GraphicsRing::reset() {
  const bool hung = is_hung();
  card_.registers[kCpMeCntl] = kHalted;
  thread_.reset();
  card_.registers[kCpRbRptr] = card_.registers[kCpRbWptr] = 0;
  processor_.emplace(card_.chip, options_, clock_, thread_.cancelled());
  if (!hung) return;
  card_.memory.lose_vram();
  ++resets_;
  recovering_ = true;
}

bool GraphicsRing::has_work() const {
  RegisterBank& registers = card_.registers;
  return (registers[kCpMeCntl] & kHalted) == 0 && registers[kCpRbRptr] != registers[kCpRbWptr];
}

void GraphicsRing::step() {
  RegisterBank& registers = card_.registers;
  const u32 control = registers[kCpRbCntl];
  const std::span<const u32> ring = card_.memory.words(
      registers.block_address(kCpRbBase), u64{2} << cp_rb_cntl::kLog2Qwords.get(control));

  u32 position = registers[kCpRbRptr];
  const auto take = [&] { return ring[position++ % ring.size()]; };
  std::vector<u32> words = {take()};
  if (header::kType.get(words[0]) != header::kType.get(kFiller)) {
    std::generate_n(std::back_inserter(words), header::kCount.get(words[0]) + 1, take);
  }
  if (header::kType.get(words[0]) == 0) {
    // After a hang of CAYMAN, Linux resumes three words too late, and the rest of a SURFACE_SYNC
    // reads as such a packet.
    set_registers(kFirstRegister.get(words[0]) * sizeof(u32), std::span(words).subspan(1));
  } else if (const auto packet = PacketReader(words).next()) {
    execute(*packet);
  }
  if (is_hung()) return;

  position %= ring.size();
  registers[kCpRbRptr] = position;
  if (!cp_rb_cntl::kNoWriteBack.as<bool>(control)) {
    card_.memory.word(registers.address(kCpRbRptrAddr, kCpRbRptrAddrHi)) = position;
  }
}

void GraphicsRing::execute(const PacketView& packet) {
  switch (static_cast<PrivilegedOpcode>(packet.opcode)) {
    case PrivilegedOpcode::IndirectBuffer: return run_indirect_buffer(packet.body);
    case PrivilegedOpcode::MemSemaphore: return use_semaphore(packet.body);
    case PrivilegedOpcode::ModeControl:
    case PrivilegedOpcode::MeInitialize:
    case PrivilegedOpcode::PreambleControl: return;
  }
  switch (packet.opcode) {
    case Opcode::SetConfigReg: return set_config_registers(packet);
    case Opcode::EventWriteEop: return write_fence(packet.body);
    // A submission may count on no state and no flush but its own.
    case Opcode::ClearState:
    case Opcode::SetContextReg:
    case Opcode::SetCtlConst:
    case Opcode::SurfaceSync:
    case Opcode::PfpSyncMe: return;
    default: throw Refusal("this packet of Linux's is not simulated\n" + print(packet));
  }
}

void GraphicsRing::set_config_registers(const PacketView& packet) {
  set_registers(first_register(packet, kConfigSpace), packet.body.subspan(1));
}

void GraphicsRing::set_registers(u32 address, BodyView values) {
  RegisterBank& registers = card_.registers;
  for (const u32 value : values) {
    registers[{.address = address}] = value;
    const std::optional<u32> scratch = scratch_index(address);
    if (scratch && (registers[kScratchUmsk] >> *scratch & 1) != 0) {
      card_.memory.word(registers.block_address(kScratchAddr) + sizeof value * *scratch) = value;
    }
    address += sizeof value;
  }
}

void GraphicsRing::write_fence(BodyView body) {
  const auto fence = EventWriteEop::decode(body);
  card_.memory.word(fence.address) = low_word(fence.value);
  if (kEopInterrupt.as<bool>(body[2]) &&
      card_.registers.is_set(kCpIntCntl, cp_int_cntl::kEndOfPipe)) {
    card_.interrupts.raise(InterruptSource::EndOfPipe);
  }
}

void GraphicsRing::use_semaphore(BodyView body) {
  const auto counter = card_.memory.word(join_address(body[0], body[1]));
  if (mem_semaphore::kAction.get(body[1]) == mem_semaphore::kSignal) {
    card_.semaphores.signal(counter);
  } else {
    thread_.release_bus();
    card_.semaphores.wait(counter, thread_.cancelled());
  }
}

void GraphicsRing::run_indirect_buffer(BodyView body) {
  const std::span<const u32> words =
      card_.memory.words(join_address(body[0], body[1]), indirect_buffer::kWords.get(body[2]));
  try {
    require_simulated(words);
  } catch (const MalformedStream& reason) {
    card_.options.report(
        fmt::format("the simulated {} abandons a submission: {}", card_.chip.name, reason.what()));
    return;
  }
  if (const auto first = PacketReader(words).next(); first && is_ring_test(*first)) {
    set_config_registers(*first);
    recovering_ = false;
  } else {
    run_submission(words);
  }
}

void GraphicsRing::update_rules() {
  hw::RuleSet allowed = card_.options.core.allowed;
  if (const auto rule = hw::find_rule(card_.config.allowed_rule())) allowed.insert(*rule);
  if (std::exchange(options_.core.allowed, allowed) == allowed) return;
  processor_.emplace(card_.chip, options_, clock_, thread_.cancelled());
}

void GraphicsRing::run_submission(std::span<const u32> words) {
  update_rules();
  // After a reset Linux queues the unfinished work again, then its test, and waits one second for
  // all that. So it is held until that work is done.
  if (!recovering_) thread_.release_bus();
  Submission submission = card_.memory.everything();
  submission.words.assign(words.begin(), words.end());
  const u64 start = clock_.nanoseconds();
  const Ending ending = processor_->run(submission);
  ++submissions_;
  longest_nanoseconds_ = std::max<u64>(longest_nanoseconds_, clock_.nanoseconds() - start);
  if (ending == Ending::Hung) thread_.hang();
}

}  // namespace r600cl::sim::pci
