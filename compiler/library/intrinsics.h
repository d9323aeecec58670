// The functions that stand for the hardware, and the form of the IR that holds calls to them.
// This is OpenCL C. Every file of the built-in library may include it.
//
// The front end hands a back end one optimised LLVM module, in which:
//
// Functions   Only kernels are defined. They call nothing but LLVM's intrinsics and the functions
//             under "For the back ends". There are no global variables, no switch and no
//             irreducible loop. Vectors, and integers of any width, remain. So do memcpy, memmove
//             and memset, between any address spaces.
// Parameters  One pointer for each __global or __constant argument, written image and image over
//             a buffer, in order, and nothing else. Its attribute "r600-offset" is where its value
//             lies in constant buffer 0. It is readonly unless Argument::written, and noalias if it
//             is a written image or `restrict` can be trusted. A written image has "r600-image":
//             any one launch stores to it either whole dwords or only narrower values.
// Other arguments, and sizes, are calls of __r600_parameter; a __local pointer is inttoptr of one.
// Address spaces
//             Those of Clang's SPIR target. All pointers have 32 bits.
//             0 private: allocas of fixed size in the entry block. None may be given address 0.
//             1 __global and 2 __constant: byte offsets into the slab. Nothing writes what 2 reads.
//             3 __local: byte addresses. A __local variable is a constant, `null` or inttoptr.
// Atomics     atomicrmw (add, sub, xchg, and, or, xor, min, max, umin, umax) and cmpxchg on i32,
//             in address spaces 1 and 3, all monotonic. They order nothing else.
// Floats      fadd, fsub, fmul, fneg, fcmp, conversions to and from integers of up to 32 bits, and
//             llvm.{fmuladd, fabs, copysign, floor, ceil, trunc, rint, minnum, maxnum,
//             canonicalize}; llvm.fma only on chips that have it. There is no fdiv, frem or half:
//             see "Replacements".
// Doubles     Only on chips that have them: fadd, fsub, fmul, fneg, fcmp, conversions to and from
//             float, and llvm.{fmuladd, fma, fabs, copysign, minnum, maxnum}.
// Integers    No division or remainder is wider than 32 bits.
#pragma once

#include "compiler/abi/offsets.h"

#define __R600_PURE __attribute__((const, nothrow, nomerge))
#define __R600_OVERLOAD __attribute__((overloadable))

// For the back ends. -----------------------------------------------------------------------------

// The dword at a byte offset, a multiple of 4, in constant buffer 0 (compiler/abi/abi.h). The
// offset is a constant, except where a struct argument is indexed at run time.
__R600_PURE uint __r600_parameter(uint offset);

// R0 and R1. `dimension` is the constant 0, 1 or 2. The work-group is counted within the dispatch.
__R600_PURE uint __r600_local_id(uint dimension);
__R600_PURE uint __r600_group_id(uint dimension);

// `flags` is a constant made of CLK_LOCAL_MEM_FENCE (1) and CLK_GLOBAL_MEM_FENCE (2). The
// front end adds kPollFence of abi/abi.h to the fences that it puts into busy waits.
__attribute__((convergent)) void __r600_barrier(uint flags);
void __r600_fence(uint flags);

// Only in checking builds, and only for our own back end: see support/host_port.h.
uint __r600_host_call(uint number, uint value, uint compare);

// One instruction each, with the hardware's accuracy and special cases.
__R600_PURE float __r600_recip(float x);             // RECIP_IEEE
__R600_PURE float __r600_rsqrt(float x);             // RECIPSQRT_IEEE
__R600_PURE float __r600_sqrt(float x);              // SQRT_IEEE
__R600_PURE float __r600_exp2(float x);              // EXP_IEEE
__R600_PURE float __r600_log2(float x);              // LOG_IEEE
__R600_PURE float __r600_sin(float turns);           // SIN, of -0.5 to 0.5 turns
__R600_PURE float __r600_cos(float turns);           // COS, likewise
__R600_PURE float __r600_fract(float x);             // FRACT
__R600_PURE float __r600_from_half(uint bits);       // FLT16_TO_FLT32
__R600_PURE uint __r600_mul_uint24(uint a, uint b);  // MUL_UINT24
__R600_PURE int __r600_mul_int24(int a, int b);      // the low 32 bits of the product; undefined
                                                     // unless both fit 24 bits with their sign

#ifdef cl_khr_fp64
// Likewise, for doubles. hardware/isa/doubles.h has the special cases.
__R600_PURE double __r600_fract64(double x);           // FRACT_64
__R600_PURE double __r600_ldexp64(double x, int n);    // LDEXP_64
__R600_PURE double __r600_frexp_fraction64(double x);  // FREXP_64
__R600_PURE int __r600_frexp_exponent64(double x);     // FREXP_64
// These are good to 18 bits, and their low dword is zero.
__R600_PURE double __r600_recip64(double x);  // RECIP_64
__R600_PURE double __r600_rsqrt64(double x);  // RECIPSQRT_64
#endif

// For AMD's media operations.
__R600_PURE uint __r600_bfe_uint(uint x, uint offset, uint width);    // BFE_UINT
__R600_PURE int __r600_bfe_int(int x, uint offset, uint width);       // BFE_INT
__R600_PURE uint __r600_bfm(uint width, uint offset);                 // BFM_INT
__R600_PURE uint __r600_byte_align(uint high, uint low, uint bytes);  // BYTE_ALIGN_INT
__R600_PURE uint __r600_lerp(uint a, uint b, uint round_up);          // LERP_UINT
__R600_PURE uint __r600_sad(uint a, uint b, uint sum);                // SAD_ACCUM_UINT
__R600_PURE uint __r600_sad_hi(uint a, uint b, uint sum);             // SAD_ACCUM_HI_UINT
__R600_PURE uint __r600_pack(float x, float y, float z, float w);     // FLT_TO_UINT4

// The texture unit. `resource`, `sampler` and `normalized` (0 or 1) are constants. The result is
// four floats or integers, as the resource's format says. A 2D image ignores z.
__R600_PURE uint4 __r600_texture_load(uint resource, int x, int y, int z);  // LD
__R600_PURE uint4 __r600_texture_sample(uint resource, uint sampler, uint normalized, float x,
                                        float y, float z);  // SAMPLE_LZ

// For the library: the front end replaces these before it optimises. ------------------------------

__R600_PURE int __r600_has_fma(void);

int __r600_printf(constant const char* format, ...);

// image_record: the byte offset of an image's ImageRecord in constant buffer 0.
// image_resource: a read image's resource.
// image_texels: the start of the image in the slab. A written one overlaps no other argument.
#define __R600_IMAGE(Image)                                                      \
  __R600_PURE __R600_OVERLOAD uint __r600_image_record(read_only Image image);   \
  __R600_PURE __R600_OVERLOAD uint __r600_image_record(write_only Image image);  \
  __R600_PURE __R600_OVERLOAD uint __r600_image_resource(read_only Image image); \
  __R600_PURE __R600_OVERLOAD global uchar* __r600_image_texels(write_only Image image);
__R600_IMAGE(image1d_t)
__R600_IMAGE(image1d_buffer_t)
__R600_IMAGE(image1d_array_t)
__R600_IMAGE(image2d_t)
__R600_IMAGE(image2d_array_t)
__R600_IMAGE(image3d_t)
__R600_PURE __R600_OVERLOAD global uchar* __r600_image_texels(read_only image1d_buffer_t image);

// A sampler's hardware slot, and its CLK_* bits, which are a constant unless it is an argument.
__R600_PURE uint __r600_sampler_slot(sampler_t sampler);
__R600_PURE uint __r600_sampler_bits(sampler_t sampler);
__R600_PURE int __r600_sampler_is_argument(sampler_t sampler);

// Replacements: the library defines these, and after optimising the front end calls them in place
// of operations that the hardware lacks. They may not use those operations themselves. ------------

// fdiv and llvm.sqrt, unless fast maths allows the hardware's own. replacements.cl has the others.
float __r600_divide(float a, float b);
float __r600_square_root(float x);
