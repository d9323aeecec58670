#include "hardware/pm4/parser.h"

#include <algorithm>
#include <cstring>
#include <string_view>

#include <fmt/format.h>

namespace r600cl::hw::pm4 {
namespace {

struct OpcodeInfo {
  Opcode opcode;
  std::string_view name;
  size_t body_words;  // zero if it varies
};

constexpr auto kOpcodes = std::to_array<OpcodeInfo>({
    {Opcode::Nop, "NOP", 0},
    {Opcode::SetContextReg, "SET_CONTEXT_REG", 0},
    {Opcode::SetConfigReg, "SET_CONFIG_REG", 0},
    {Opcode::SetResource, "SET_RESOURCE", 0},
    {Opcode::EventWrite, "EVENT_WRITE", 0},
    {Opcode::SurfaceSync, "SURFACE_SYNC", 4},
    {Opcode::DispatchDirect, "DISPATCH_DIRECT", 4},
    {Opcode::DeallocState, "DEALLOC_STATE", 1},
    {Opcode::ClearState, "CLEAR_STATE", 1},
    {Opcode::ContextControl, "CONTEXT_CONTROL", 2},
    {Opcode::MemWrite, "MEM_WRITE", 4},
    {Opcode::CpDma, "CP_DMA", 5},
    {Opcode::PfpSyncMe, "PFP_SYNC_ME", 1},
    {Opcode::EventWriteEop, "EVENT_WRITE_EOP", 5},
    {Opcode::SetBoolConst, "SET_BOOL_CONST", 0},
    {Opcode::SetLoopConst, "SET_LOOP_CONST", 0},
    {Opcode::SetSampler, "SET_SAMPLER", 0},
    {Opcode::SetCtlConst, "SET_CTL_CONST", 0},
});

const OpcodeInfo* find_opcode(Opcode opcode) {
  const auto* found = std::ranges::find(kOpcodes, opcode, &OpcodeInfo::opcode);
  return found == kOpcodes.end() ? nullptr : found;
}

std::string event_name(Event type) {
  switch (type) {
    case Event::CsPartialFlush: return "CS_PARTIAL_FLUSH";
    case Event::PsPartialFlush: return "PS_PARTIAL_FLUSH";
    case Event::CacheFlushAndInvalidateTimestamp: return "CACHE_FLUSH_AND_INV_TS";
    case Event::ZpassDone: return "ZPASS_DONE";
    case Event::CacheFlushAndInvalidate: return "CACHE_FLUSH_AND_INV";
    case Event::PipelineStatisticsStart: return "PIPELINESTAT_START";
    case Event::BottomOfPipeTimestamp: return "BOTTOM_OF_PIPE_TS";
    case Event::FlushDepthMetadata: return "FLUSH_AND_INV_DB_META";
    case Event::FlushColorMetadata: return "FLUSH_AND_INV_CB_META";
  }
  return fmt::format("event {:#x}", static_cast<unsigned>(type));
}

std::string hex_words(BodyView words) { return fmt::format("{:08x}", fmt::join(words, " ")); }

std::string describe_writes(const PacketView& packet, const RegisterSpace& space) {
  const u32 first = first_register(packet, space);
  const BodyView values = packet.body.subspan(1);
  const bool descriptor = space.opcode == Opcode::SetResource || space.opcode == Opcode::SetSampler;
  if (descriptor) return fmt::format("{} = {}", register_name(first), hex_words(values));
  if (values.size() == 1) return describe_register(first, values[0]);
  if (std::ranges::all_of(values, [](u32 value) { return value == 0; })) {
    return fmt::format("{} and the next {} = 0", register_name(first), values.size() - 1);
  }
  std::string text;
  for (u32 i = 0; i < values.size(); ++i) {
    text += "\n         " + describe_register(first + (4 * i), values[i]);
  }
  return text;
}

std::string describe_body(const PacketView& packet) {
  if (const RegisterSpace* space = space_of(packet.opcode)) return describe_writes(packet, *space);
  const BodyView body = packet.body;
  switch (packet.opcode) {
    case Opcode::Nop:
      if (const auto label = label_of(packet)) return fmt::format("kernel {:?}", label->name);
      if (body.size() > 1) return hex_words(body);
      return fmt::format("relocation {}", body[0] / Relocation::kEntryWords);
    case Opcode::DispatchDirect:
      return fmt::format("{} x {} x {} groups", body[0], body[1], body[2]);
    case Opcode::EventWrite: return event_name(event::kType.as<Event>(body[0]));
    case Opcode::SurfaceSync: return describe_register(kCpCoherCntl.address, body[0]);
    case Opcode::EventWriteEop: {
      const auto eop = EventWriteEop::decode(body);
      return fmt::format("{}: {} to {:#x}", event_name(eop.type),
                         eop.data == EopData::Clock ? "the clock" : fmt::format("{:#x}", eop.value),
                         eop.address);
    }
    case Opcode::CpDma: {
      const auto dma = CpDma::decode(body);
      return fmt::format("{} bytes {} {:#x} to {:#x}{}", dma.bytes, dma.fill ? "of" : "from",
                         dma.source, dma.destination, dma.sync ? " CP_SYNC" : "");
    }
    default: return hex_words(body);
  }
}

}  // namespace

std::optional<PacketView> PacketReader::next() {
  while (position_ < words_.size() && header::kType.get(words_[position_]) == 2) ++position_;
  if (position_ == words_.size()) return std::nullopt;

  const u32 word = words_[position_];
  const size_t body_words = header::kCount.get(word) + 1;
  if (header::kType.get(word) != 3 || header::kPredicate.as<bool>(word)) {
    throw MalformedStream(
        fmt::format("word {} ({:08x}) is not a plain type-3 header", position_, word));
  }
  if (body_words >= words_.size() - position_) {
    throw MalformedStream(fmt::format("the packet at word {} runs past the end", position_));
  }
  const PacketView packet{.position = position_,
                          .opcode = header::kOpcode.as<Opcode>(word),
                          .compute = header::kCompute.as<bool>(word),
                          .body = words_.subspan(position_ + 1, body_words)};
  position_ += 1 + body_words;
  return packet;
}

bool is_well_formed(const PacketView& packet) {
  const size_t words = packet.body.size();
  if (const RegisterSpace* space = space_of(packet.opcode)) {
    const size_t values = words - 1;
    if (packet.opcode == Opcode::SetResource && values % kResourceWords != 0) return false;
    if (packet.opcode == Opcode::SetSampler && values % kSamplerWords != 0) return false;
    return values > 0 && packet.body[0] + u64{values} <= (space->end - space->begin) / 4;
  }
  if (packet.opcode == Opcode::EventWrite) return words == 1 || words == 3;
  const OpcodeInfo* info = find_opcode(packet.opcode);
  return info != nullptr && (info->body_words == 0 || info->body_words == words);
}

std::optional<Label> label_of(const PacketView& packet) {
  if (packet.opcode != Opcode::Nop || packet.body.size() < 2 || packet.body[0] != label::kMagic) {
    return std::nullopt;
  }
  const BodyView text = packet.body.subspan(2);
  std::string name(std::min<size_t>(label::kLength.get(packet.body[1]), text.size_bytes()), ' ');
  std::memcpy(name.data(), text.data(), name.size());
  return Label{.name = name, .starts_launch = label::kStartsLaunch.as<bool>(packet.body[1])};
}

std::string print(const PacketView& packet) {
  const OpcodeInfo* info = find_opcode(packet.opcode);
  const std::string name = info != nullptr
                               ? std::string(info->name)
                               : fmt::format("opcode {:#x}", static_cast<unsigned>(packet.opcode));
  const std::string body = is_well_formed(packet) ? describe_body(packet) : hex_words(packet.body);
  return fmt::format("{:5}  {}{}{}{}", packet.position, name, packet.compute ? " [compute]" : "",
                     body.starts_with('\n') ? "" : " ", body);
}

std::string print(std::span<const u32> stream) {
  std::string text;
  try {
    PacketReader reader(stream);
    while (const auto packet = reader.next()) text += print(*packet) + '\n';
  } catch (const MalformedStream& error) {
    text += fmt::format("       {}\n", error.what());
  }
  return text;
}

}  // namespace r600cl::hw::pm4
