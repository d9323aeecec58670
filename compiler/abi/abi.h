// The kernel ABI: where a kernel finds things, and so what the runtime must bind.
//
// Constant buffer 0 holds a LaunchHeader and then the arguments. A __global or __constant pointer
// is a byte offset into one slab, where 0 is NULL. R0.xyz is the local id and R1.xyz the
// work-group's position in this dispatch.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>

#include "hardware/texture/packing.h"
#include "support/types.h"

namespace r600cl::compiler {

// Bindings. Every buffer resource has a stride of 1, except the return buffer.
inline constexpr std::uint32_t kParameterConstantBuffer = 0;
inline constexpr std::uint32_t kSlabRat = 0;               // always bound
inline constexpr std::uint32_t kPrivateRat = 1;            // if Variant::private_bytes
inline constexpr std::uint32_t kSlabResource = 1;          // always bound; cached
inline constexpr std::uint32_t kParameterResource = 3;     // if Kernel::indexes_parameters
inline constexpr std::uint32_t kUncachedSlabResource = 4;  // if Variant::uses_uncached_view
inline constexpr std::uint32_t kPrivateResource = 5;       // if Variant::private_bytes; uncached
inline constexpr std::uint32_t kReturnResource = 6;  // if Variant::uses_return_buffer; uncached
inline constexpr std::uint32_t kReturnResourceStride = 4;  // so that the index is the return slot
inline constexpr std::uint32_t kFirstImageResource = 16;

// Every buffer, sub-buffer and block of constants starts at a multiple of this in the slab. The
// device reports it as CL_DEVICE_MEM_BASE_ADDR_ALIGN, and the compiler widens accesses by it.
inline constexpr std::uint32_t kBufferAlignment = 256;
// Nothing lies in the first bytes of a slab, but they can be read. So no buffer is at NULL, a
// speculative load has a harmless address, and a small negative offset from a buffer cannot wrap.
inline constexpr std::uint32_t kUnusedSlabBytes = kBufferAlignment;

// Limits that the compiler enforces and the device reports.
inline constexpr std::uint32_t kMaxWorkGroupSize = 256;
inline constexpr std::uint32_t kMaxDispatchWorkGroups = 65535;  // in each dimension
inline constexpr std::uint32_t kMaxReadImages = 128;
inline constexpr std::uint32_t kMaxWriteImages = 64;
inline constexpr std::uint32_t kMaxSamplers = 16;      // as arguments
inline constexpr std::uint32_t kSamplerSlots = 18;     // arguments and distinct constants together
inline constexpr std::uint32_t kMaxValueBytes = 4096;  // CL_DEVICE_MAX_PARAMETER_SIZE
inline constexpr std::uint32_t kMaxParameterBytes = 20 * 1024;   // Kernel::parameter_bytes
inline constexpr std::uint32_t kMaxConstantBytes = 16 << 20;     // Program::constants
inline constexpr std::uint32_t kMaxPrivateBytes = 128 * 1024;    // Variant::private_bytes
inline constexpr std::uint32_t kPrivateBufferBudget = 32 << 20;  // split launches to stay within it

// The start of constant buffer 0. A long launch is split into dispatches, each a box of
// work-groups; the fields that say "dispatch" differ between them. Unused dimensions have sizes of
// 1 and offsets of 0. An ALU group reads two pairs of constants, so what is used together is
// paired.
struct LaunchHeader {
  struct Dimension {
    std::uint32_t local_size = 1;
    std::uint32_t first_global_id =
        0;  // of the dispatch: global_offset + first_work_group * local_size
    std::uint32_t first_work_group = 0;  // of the dispatch
    std::uint32_t work_group_count = 1;  // of the whole launch
  };
  std::array<Dimension, 3> dimensions{};
  std::array<std::uint32_t, 3> global_size{1, 1, 1};
  std::uint32_t work_dim = 1;
  std::array<std::uint32_t, 3> global_offset{};
  std::uint32_t constants_base = 0;  // the offset of Program::constants in the slab
  std::uint32_t dispatch_work_groups_x = 1;
  std::uint32_t dispatch_work_groups_y = 1;
  std::uint32_t work_group_size = 1;  // the product of the local sizes
  std::uint32_t private_stride = 0;   // private_stride(work-items in the dispatch)
};
inline constexpr std::uint32_t kFirstArgumentOffset = sizeof(LaunchHeader);
static_assert(kFirstArgumentOffset == 96);

// Private memory and spills are interleaved in rows, so that a wavefront's accesses coalesce. Byte
// b of the work-item at linear position p in the dispatch (by work-group, x fastest)
// lies at
//   b / kPrivateRowBytes * private_stride + p * kPrivateRowBytes + b % kPrivateRowBytes.
// Variant::private_bytes is a multiple of kPrivateRowBytes. Rows start on 256-byte blocks.
inline constexpr std::uint32_t kPrivateRowBytes = 16;

constexpr std::uint32_t private_stride(std::uint32_t dispatch_items) {
  return round_up(dispatch_items * kPrivateRowBytes, 256);
}

constexpr std::uint64_t private_buffer_bytes(std::uint32_t private_bytes,
                                             std::uint32_t dispatch_items) {
  return std::uint64_t{private_bytes / kPrivateRowBytes} * private_stride(dispatch_items);
}

// The address of a __local argument of `bytes` bytes. `end` starts as Kernel::local_bytes and is,
// after the last argument, the local memory that a work-group needs. The sum must fit a Size.
template <std::unsigned_integral Size>
constexpr Size place_local(Size& end, std::type_identity_t<Size> bytes, std::uint32_t alignment) {
  const Size address = round_up(end, alignment);
  end = address + round_up(bytes, 4);
  return address;
}

// An image argument. Kernels read images through the texture unit, and write them by packing a
// texel and storing it in the slab at base + (z * height + y) * row_pitch + x * texel_bytes.
struct ImageRecord {
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint32_t depth = 1;
  std::uint32_t texel_bytes = 0;
  std::uint32_t channel_order = 0;      // CL_R, CL_RGBA, ...
  std::uint32_t channel_data_type = 0;  // CL_UNORM_INT8, ...
  std::uint32_t base = 0;               // the offset in the slab
  std::uint32_t row_pitch = 0;          // written images: in bytes
};

// A written image's record is followed by its packing.
inline constexpr std::uint32_t kWrittenImageBytes = sizeof(ImageRecord) + sizeof(hw::TexelPacking);

// The flags of __r600_barrier and __r600_fence (compiler/library/intrinsics.h).
inline constexpr std::uint32_t kGlobalFence = 2;  // CLK_GLOBAL_MEM_FENCE
inline constexpr std::uint32_t kAllFences = 3;
inline constexpr std::uint32_t kPollFence = 0x100;  // ours: it follows the read of a busy wait

// A sampler as OpenCL C spells it: the CLK_* constants, or-ed together. The hardware sampler takes
// the addressing and the filter; the kernel itself deals with normalised coordinates.
namespace sampler_bits {
inline constexpr std::uint32_t kNormalized = 0x01;
inline constexpr std::uint32_t kAddressMask = 0x0E;
inline constexpr std::uint32_t kAddressNone = 0x00;
inline constexpr std::uint32_t kAddressClampToEdge = 0x02;
inline constexpr std::uint32_t kAddressClamp = 0x04;
inline constexpr std::uint32_t kAddressRepeat = 0x06;
inline constexpr std::uint32_t kAddressMirroredRepeat = 0x08;
inline constexpr std::uint32_t kFilterNearest = 0x10;
inline constexpr std::uint32_t kFilterLinear = 0x20;
}  // namespace sampler_bits

}  // namespace r600cl::compiler
