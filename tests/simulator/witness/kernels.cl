// The kernels that Mesa's OpenCL runs. The first argument of each is its result.

typedef uint u32;
typedef ulong u64;
typedef long i64;
#define popcount __builtin_popcount
#pragma OPENCL FP_CONTRACT OFF

#define ITEM get_global_id(0)
#define LANE get_local_id(0)
#define GROUP_ITEMS 128

// The test appends these.
#define FORMULA(name, ...)                                                      \
  u32 name##_of(u32 a, u32 b) { __VA_ARGS__ }                                   \
  kernel void name(global u32* out, global const u32* a, global const u32* b) { \
    out[ITEM] = name##_of(a[ITEM], b[ITEM]);                                    \
  }

kernel void approximates(global float8* out, global const float* in) {
  const float x = in[ITEM];
  out[ITEM] = (float8)(native_recip(x), native_sqrt(x), native_rsqrt(x), native_exp2(x),
                       native_log2(x), native_sin(x), native_cos(x), 0);
}

kernel void loads_narrow(global u32* out, global const uchar* in) {
  global const volatile ushort* halves = (global const ushort*)in + 200;
  out[ITEM] = in[ITEM + 400] + 3 * (char)in[ITEM + 701] + 5 * halves[ITEM] + 7 * (short)halves[ITEM];
}

kernel void stores_bytes(global uchar* out, global const u32* in) { out[3 * ITEM + 1] = in[ITEM]; }
kernel void stores_shorts(global ushort* out, global const u32* in) { out[3 * ITEM + 1] = in[ITEM]; }
kernel void moves_four(global uint4* out, global const uint4* in) { out[ITEM] = in[ITEM].wzyx; }
kernel void moves_two(global uint2* out, global const uint2* in) { out[ITEM] = in[ITEM].yx; }

kernel void moves_unaligned(global u32* out, global const u32* in) {
  vstore4(vload4(ITEM, in + 3), ITEM, out + 1);
}

constant u32 primes[] = {2, 3, 5, 7, 11};

kernel void reads_constants(global u32* out, constant u32* in, uchar tiny, short small, uint4 wide) {
  out[ITEM] = primes[ITEM % 5] * in[255 - ITEM] + in[100] + tiny * ITEM + small + wide.y * wide.w;
}

// Mesa crashes on a local argument whose type is a typedef.
kernel void reverses(global u32* out, global const u32* in, local uint* shared) {
  shared[LANE] = in[ITEM];
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ITEM] = shared[GROUP_ITEMS - 1 - LANE];
}

kernel void reverses_narrow(global u32* out, global const u32* in) {
  local char bytes[GROUP_ITEMS];
  local ushort halves[GROUP_ITEMS];
  bytes[LANE] = in[ITEM];
  halves[LANE] = in[ITEM] >> 8;
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ITEM] = bytes[GROUP_ITEMS - 1 - LANE] + halves[GROUP_ITEMS - 1 - LANE];
}

kernel void reduces(global u32* out, global const u32* in) {
  local u32 sums[GROUP_ITEMS];
  sums[LANE] = in[ITEM];
  for (u32 reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (LANE < reach) sums[LANE] += sums[LANE + reach];
  }
  if (LANE == 0) out[get_group_id(0)] = sums[0];
}

kernel void counts(global u32* out, global const u32* bin, global const u32* weight) {
  local u32 totals[GROUP_ITEMS];
  totals[LANE] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&totals[bin[ITEM] % GROUP_ITEMS], weight[ITEM]);
  barrier(CLK_LOCAL_MEM_FENCE);
  out[ITEM] = totals[LANE];
}

kernel void updates(global u32* out, global const u32* as, global const u32* bs) {
  local u32 all[GROUP_ITEMS][10];
  volatile local u32* cells = all[LANE];
  const u32 a = as[ITEM], b = bs[ITEM];
  for (int n = 0; n < 10; ++n) cells[n] = a;
  atomic_sub(&cells[0], b);
  atomic_and(&cells[1], b);
  atomic_or(&cells[2], b);
  atomic_xor(&cells[3], b);
  atomic_min(&cells[4], b);
  atomic_max(&cells[5], b);
  atomic_min((volatile local int*)&cells[6], b);
  atomic_max((volatile local int*)&cells[7], b);
  atomic_cmpxchg(&cells[8], a ^ (b & 1), b);
  const u32 before = atomic_sub(&cells[9], b);
  cells[9] += before;
  for (int n = 0; n < 10; ++n) out[10 * ITEM + n] = cells[n];
}

kernel void numbers(global u32* out) {
  const size_t row = get_global_id(2) * get_global_size(1) + get_global_id(1);
  out[row * get_global_size(0) + ITEM] =
      get_local_id(0) | get_local_id(1) << 4 | get_local_id(2) << 8 | get_group_id(0) << 12 |
      get_group_id(1) << 16 | get_group_id(2) << 20;
}
