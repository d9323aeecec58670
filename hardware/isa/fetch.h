// The instructions of a fetch clause. encode() and decode<T>() come from fields.h.
#pragma once

#include <variant>

#include "hardware/isa/fields.h"
#include "hardware/isa/formats.h"
#include "hardware/isa/opcodes.h"

namespace r600cl::hw {

inline constexpr size_t kFetchWords = 4;
inline constexpr Bits kFetchOpcode{0, 4, 0};
inline constexpr u8 kMemoryReadOpcode = 2;

struct FetchSource {
  u8 gpr = 0;
  bool rel = false;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.gpr, Bits{0, 22, 16});
    field(self.rel, bit(0, 23));
  }
};

struct FetchDestination {
  u8 gpr = 0;
  Swizzle select = kIdentitySwizzle;
  bool rel = false;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.gpr, Bits{1, 6, 0});
    field(self.rel, bit(1, 7));
    for (unsigned i = 0; i < 4; ++i) field(self.select[i], Bits{1, 11 + (3 * i), 9 + (3 * i)});
  }
};

struct FetchFormat {
  DataFormat data = DataFormat::X32;
  NumberFormat number = NumberFormat::Integer;
  bool is_signed = false;  // FORMAT_COMP_ALL
  bool srf_mode = false;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.data, Bits{1, 27, 22});
    field(self.number, Bits{1, 29, 28});
    field(self.is_signed, bit(1, 30));
    field(self.srf_mode, bit(1, 31));
  }
};

enum class FetchType : u8 { VertexData, InstanceData, NoIndexOffset };

// Reads a buffer resource at base + src.src_chan * stride + offset.
struct VertexFetch {
  static constexpr size_t kWords = kFetchWords;

  VertexOp op = VertexOp::Fetch;
  u8 resource = 0;
  FetchSource src{};
  u8 src_chan = 0;
  u16 offset = 0;
  FetchDestination dst{};
  FetchFormat format{};
  bool use_const_fields = false;  // take the format from the resource
  bool mega_fetch = false;        // set on Evergreen, clear on Cayman
  u8 mega_fetch_count = 0;        // bytes - 1 on Evergreen, zero on Cayman
  FetchType type = FetchType::NoIndexOffset;
  u8 endian_swap = 0;
  bool no_stride = false;
  bool whole_quad = false;
  bool alt_const = false;
  u8 resource_index_mode = 0;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.op, kFetchOpcode);
    field(self.type, Bits{0, 6, 5});
    field(self.whole_quad, bit(0, 7));
    field(self.resource, Bits{0, 15, 8});
    FetchSource::fields(self.src, field);
    field(self.src_chan, Bits{0, 25, 24});
    field(self.mega_fetch_count, Bits{0, 31, 26});
    FetchDestination::fields(self.dst, field);
    field(self.use_const_fields, bit(1, 21));
    FetchFormat::fields(self.format, field);
    field(self.offset, Bits{2, 15, 0});
    field(self.endian_swap, Bits{2, 17, 16});
    field(self.no_stride, bit(2, 18));
    field(self.mega_fetch, bit(2, 19));
    field(self.alt_const, bit(2, 20));
    field(self.resource_index_mode, Bits{2, 22, 21});
  }
};

struct TextureFetch {
  static constexpr size_t kWords = kFetchWords;

  TexOp op = TexOp::Ld;
  u8 resource = 0;
  u8 sampler = 0;
  FetchSource src{};
  Swizzle src_select = kIdentitySwizzle;
  FetchDestination dst{};
  std::array<bool, 4> normalized{};  // COORD_TYPE, by coordinate; Ld ignores it
  std::array<i8, 3> offset{};        // in half texels
  i8 lod_bias = 0;
  u8 modifier = 0;
  bool whole_quad = false;
  bool alt_const = false;
  u8 resource_index_mode = 0;
  u8 sampler_index_mode = 0;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.op, kFetchOpcode);
    field(self.modifier, Bits{0, 6, 5});
    field(self.whole_quad, bit(0, 7));
    field(self.resource, Bits{0, 15, 8});
    FetchSource::fields(self.src, field);
    field(self.alt_const, bit(0, 24));
    field(self.resource_index_mode, Bits{0, 26, 25});
    field(self.sampler_index_mode, Bits{0, 28, 27});
    FetchDestination::fields(self.dst, field);
    field(self.lod_bias, Bits{1, 27, 21});
    for (unsigned i = 0; i < 4; ++i) field(self.normalized[i], bit(1, 28 + i));
    for (unsigned i = 0; i < 3; ++i) field(self.offset[i], Bits{2, 4 + (5 * i), 5 * i});
    field(self.sampler, Bits{2, 19, 15});
    for (unsigned i = 0; i < 4; ++i) field(self.src_select[i], Bits{2, 22 + (3 * i), 20 + (3 * i)});
  }
};

// MEM_RD: reads element array_base of scratch memory, plus src.src_chan if indexed.
struct ScratchRead {
  static constexpr size_t kWords = kFetchWords;

  FetchSource src{};
  u8 src_chan = 0;
  bool indexed = false;
  u16 array_base = 0;
  u16 array_size = 0;
  FetchDestination dst{};
  FetchFormat format{.data = DataFormat::X32Y32Z32W32};
  u8 element_dwords = 4;
  bool uncached = true;
  u8 burst_count = 1;
  u8 opcode = kMemoryReadOpcode;
  u8 memory_op = 0;  // 0: scratch
  u8 src_chan_y = 0;
  u8 endian_swap = 0;
  bool whole_quad = false;

  static constexpr void fields(auto& self, auto&& field) {
    field(self.opcode, kFetchOpcode);
    field(self.element_dwords, Bits{0, 6, 5, 1});
    field(self.whole_quad, bit(0, 7));
    field(self.memory_op, Bits{0, 10, 8});
    field(self.uncached, bit(0, 11));
    field(self.indexed, bit(0, 12));
    field(self.src_chan_y, Bits{0, 14, 13});
    FetchSource::fields(self.src, field);
    field(self.src_chan, Bits{0, 25, 24});
    field(self.burst_count, Bits{0, 29, 26, 1});
    FetchDestination::fields(self.dst, field);
    FetchFormat::fields(self.format, field);
    field(self.array_base, Bits{2, 12, 0});
    field(self.endian_swap, Bits{2, 17, 16});
    field(self.array_size, Bits{2, 31, 20});
  }
};

using Fetch = std::variant<VertexFetch, TextureFetch, ScratchRead>;

}  // namespace r600cl::hw
