#include "simulator/drm/relocate.h"

#include <cerrno>

#include <fmt/format.h>

#include "hardware/pm4/descriptors.h"
#include "hardware/pm4/dma_ring.h"
#include "hardware/pm4/parser.h"
#include "simulator/drm/error.h"

namespace r600cl::sim {
namespace {

using namespace hw::pm4;

// Why a register's value is followed by a relocation.
enum class Need : u8 { None, Address, Tiling, TilingUnlessKept };

constexpr RegisterSpace kContext = *space_of(Opcode::SetContextReg);

constexpr auto kContextNeeds = [] {
  std::array<Need, (kContext.end - kContext.begin) / 4> needs{};
  const auto mark = [&](const auto& array, Need need) {
    for (u32 i = 0; i < array.count; ++i) needs.at((array[i].address - kContext.begin) / 4) = need;
  };
  mark(RegisterArray{.first = kSqPgmStartLs.address}, Need::Address);
  mark(kAluConstCacheLs, Need::Address);
  mark(kCbImmedBase, Need::Address);
  mark(kCbColorBase, Need::Address);
  mark(kCbColorAttrib, Need::Tiling);
  mark(kCbColorCmask, Need::Tiling);
  mark(kCbColorFmask, Need::Tiling);
  mark(kCbColorInfo, Need::TilingUnlessKept);
  return needs;
}();

u64 address_of(const Window& window, u64 offset, u64 bytes) {
  if (!fits_within(offset, bytes, window.memory.size())) {
    throw MalformedStream(fmt::format("{} bytes at offset {:#x} lie outside an object of {} bytes",
                                      bytes, offset, window.memory.size()));
  }
  return window.address + offset;
}

// For an address that is split into a low word and the given bits of another.
void patch(const Window& window, u32& low, u32& high, u64 bytes, Field high_bits = kAddressHigh) {
  const u64 address = address_of(window, join_address(low, high_bits.get(high)), bytes);
  low = low_word(address);
  high = (high & ~high_bits.mask()) | high_bits(high_word(address));
}

void patch_blocks(const Window& window, u32& blocks) {
  blocks = low_word(address_of(window, u64{blocks} * kBlockBytes, 1) / kBlockBytes);
}

class GraphicsRelocator {
 public:
  GraphicsRelocator(const hw::Chip& chip, Submission& submission, bool keep_tiling_flags)
      : chip_(chip),
        submission_(submission),
        reader_(submission.words),
        keep_tiling_flags_(keep_tiling_flags) {}

  void run() {
    while (const auto packet = reader_.next()) {
      try {
        if (!is_well_formed(*packet)) throw MalformedStream("the packet is unknown or malformed");
        relocate(*packet);
      } catch (const MalformedStream& error) {
        throw MalformedStream(fmt::format("{}\n{}", error.what(), print(*packet)));
      }
    }
  }

 private:
  const Window& next_object() {
    const auto packet = reader_.next();
    if (!packet || packet->opcode != Opcode::Nop) throw MalformedStream("a relocation is missing");
    const u32 entry = packet->body[0] / Relocation::kEntryWords;
    if (entry >= submission_.windows.size()) {
      throw MalformedStream(fmt::format("relocation {} is not in the table", entry));
    }
    return submission_.windows[entry];
  }

  void relocate(const PacketView& packet) {
    const std::span<u32> body(&submission_.words[packet.position + 1], packet.body.size());
    switch (packet.opcode) {
      case Opcode::SetContextReg:
        for (size_t i = 1; i < body.size(); ++i) relocate(kContextNeeds[body[0] + i - 1], body[i]);
        break;
      case Opcode::SetConfigReg: {
        const u32 first = first_register(packet, *space_of(Opcode::SetConfigReg));
        const size_t index = (kSqLstmpRingBase.address - first) / 4;
        if (index < body.size() - 1) patch_blocks(next_object(), body[index + 1]);
        break;
      }
      case Opcode::SetResource:
        if (body[0] % kResourceWords != 0) throw MalformedStream("it starts inside a resource");
        for (size_t at = 1; at < body.size(); at += kResourceWords) {
          relocate_resource(body.subspan(at).first<kResourceWords>());
        }
        break;
      case Opcode::CpDma: relocate_transfer(body); break;
      case Opcode::EventWrite:
        if (body.size() > 1) patch(next_object(), body[1], body[2], 8);
        break;
      case Opcode::EventWriteEop: patch(next_object(), body[1], body[2], 4); break;
      case Opcode::MemWrite:
        if (body[0] % 8 != 0) throw MalformedStream("the address is not a multiple of 8");
        patch(next_object(), body[0], body[1], 8);
        break;
      case Opcode::SurfaceSync:
        if (body[1] != SurfaceSync::kAllMemory || body[2] != 0)
          patch_blocks(next_object(), body[2]);
        break;
      case Opcode::DeallocState:
        if (!chip_.is_cayman()) throw MalformedStream("only CAYMAN and ARUBA have this packet");
        break;
      default: break;
    }
  }

  void relocate(Need need, u32& value) {
    if (need == Need::None || (need == Need::TilingUnlessKept && keep_tiling_flags_)) return;
    const Window& object = next_object();  // no object is tiled
    if (need == Need::Address) patch_blocks(object, value);
  }

  void relocate_resource(std::span<u32, kResourceWords> words) {
    switch (resource_type(words)) {
      case ResourceType::Buffer: patch(next_object(), words[0], words[2], 1); break;
      case ResourceType::Texture:
        patch_blocks(next_object(), words[resource::kTextureBaseWord]);
        patch_blocks(next_object(), words[resource::kTextureMipWord]);
        break;
      default: throw MalformedStream("a resource must be a valid buffer or texture");
    }
  }

  void relocate_transfer(std::span<u32> body) {
    if ((body[1] & (CpDma::kToGds.mask() | CpDma::kFromGds.mask())) != 0 ||
        CpDma::kSwapsAndSpaces.get(body[4]) != 0) {
      throw MalformedStream("only plain transfers within memory are simulated");
    }
    const auto dma = CpDma::decode(body);
    if (dma.fill && dma.bytes % 4 != 0) throw MalformedStream("a fill must be of whole dwords");
    if (!dma.fill) patch(next_object(), body[0], body[1], dma.bytes);
    patch(next_object(), body[2], body[3], dma.bytes);
  }

  const hw::Chip& chip_;
  Submission& submission_;
  PacketReader reader_;
  bool keep_tiling_flags_;
};

// This engine has no relocation packets: each address takes the table's next entry.
void relocate_dma_ring(Submission& submission) {
  using namespace dma_ring;
  size_t entries_used = 0;
  const auto next_object = [&]() -> const Window& {
    if (entries_used == submission.windows.size()) throw MalformedStream("a relocation is missing");
    return submission.windows[entries_used++];
  };
  for (std::span<u32> words = submission.words; !words.empty();) {
    const auto command = kCommand.as<Command>(words[0]);
    const auto kind = kKind.as<CopyKind>(words[0]);
    const u64 count = kCount.get(words[0]);
    if (command == Command::Nop) {
      words = words.subspan(1);
    } else if (command == Command::Fill && words.size() >= kFillWords) {
      patch(next_object(), words[1], words[3], 4 * count, kFillAddressHigh);
      words = words.subspan(kFillWords);
    } else if (command == Command::Copy && words.size() >= kCopyWords &&
               (kind == CopyKind::Dwords || kind == CopyKind::Bytes)) {
      const u64 bytes = kind == CopyKind::Bytes ? count : 4 * count;
      patch(next_object(), words[2], words[4], bytes);
      patch(next_object(), words[1], words[3], bytes);
      words = words.subspan(kCopyWords);
    } else {
      throw MalformedStream(fmt::format("DMA packet {:08x} is unknown or cut short", words[0]));
    }
  }
}

}  // namespace

void relocate(const hw::Chip& chip, Submission& submission, bool keep_tiling_flags) {
  try {
    if (submission.engine == Engine::Dma) {
      relocate_dma_ring(submission);
    } else {
      GraphicsRelocator(chip, submission, keep_tiling_flags).run();
    }
  } catch (const MalformedStream& error) {
    throw IoctlError(EINVAL, error.what());
  }
}

}  // namespace r600cl::sim
