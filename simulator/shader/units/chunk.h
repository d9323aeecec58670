// Host vectors. Code written with these is compiled once for each level of HostVectors.
#pragma once

#include <bit>
#include <cstring>
#include <utility>

#include "simulator/shader/core.h"
#include "simulator/shader/lanes.h"

// For whatever is called from a function that on_host() runs, so that it gets the same
// instructions.
#define R600CL_LANES [[gnu::always_inline]] inline

namespace r600cl::sim {

using Chunk = u32 __attribute__((ext_vector_type(kChunkLanes)));
using Condition = i32 __attribute__((ext_vector_type(kChunkLanes)));  // -1 or 0 in each lane
using ChunkMask = u16;

inline constexpr ChunkMask kWholeChunk = 0xFFFF;

inline constexpr Chunk kLaneNumbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

R600CL_LANES Chunk load(const void* from) {
  Chunk chunk;
  std::memcpy(&chunk, from, sizeof chunk);
  return chunk;
}
R600CL_LANES void store(void* to, Chunk chunk) { std::memcpy(to, &chunk, sizeof chunk); }

R600CL_LANES ChunkMask chunk_of(LaneMask lanes, u32 first_lane) { return lanes >> first_lane; }

using ChunkBits = bool __attribute__((ext_vector_type(kChunkLanes)));
R600CL_LANES ChunkBits bits_of(ChunkMask mask) { return __builtin_bit_cast(ChunkBits, mask); }
R600CL_LANES Condition condition_of(ChunkMask mask) {
  return __builtin_convertvector(bits_of(mask), Condition) != 0;
}
R600CL_LANES ChunkMask mask_of(Condition condition) {
  return __builtin_bit_cast(ChunkMask, __builtin_convertvector(condition < 0, ChunkBits));
}

// Rewrites the other lanes as they were, so not for memory that threads share.
R600CL_LANES void store_where(ChunkMask mask, void* to, Chunk chunk) {
  if (mask == kWholeChunk) [[likely]]
    return store(to, chunk);
  store(to, condition_of(mask) ? chunk : load(to));
}

R600CL_LANES void for_each_lane(ChunkMask mask, auto visit) {
  if (mask == kWholeChunk) {
#pragma unroll
    for (u32 lane = 0; lane < kChunkLanes; ++lane) visit(lane);
  } else {
    for (const u32 lane : LanesOf{mask}) visit(lane);
  }
}

// Whether the lanes of `mask` count up in these steps, as if lane 0 had `start`.
R600CL_LANES bool is_run(const u32* values, ChunkMask mask, u32 step, u32& start) {
  const u32 first = std::countr_zero(mask);
  start = values[first] - first * step;
  return (mask_of(load(values) != start + kLaneNumbers * step) & mask) == 0;
}

// The same for a whole row, in which all lanes count.
R600CL_LANES bool is_run(const u32* row, u32 step) {
  Chunk differences = 0;
#pragma unroll
  for (u32 first = 0; first < kLanes; first += kChunkLanes) {
    differences |= (load(row + first) - row[0]) ^ (kLaneNumbers + first) * step;
  }
  return mask_of(differences != 0) == 0;
}

R600CL_LANES void copy_row(void* to, const void* from) {
#pragma unroll
  for (u32 offset = 0; offset < sizeof(Row); offset += sizeof(Chunk)) {
    store(static_cast<std::byte*>(to) + offset, load(static_cast<const std::byte*>(from) + offset));
  }
}

// Gives the lanes of `mask` the dwords that hold the bytes at their addresses. Those all lie below
// `bytes`, a multiple of 4. Most accesses are regular, so going lane by lane is the last resort.
R600CL_LANES void read_dwords(HostVectors vectors, u32* to, const std::byte* memory, u64 bytes,
                              const u32* addresses, ChunkMask mask) {
  u32 start = 0;
  if (is_run(addresses, mask, 4, start) && start + sizeof(Chunk) <= bytes) [[likely]] {
    return store_where(mask, to, load(memory + (start & ~3U)));
  }
  if (vectors == HostVectors::Avx512) {
    const u32 window = addresses[std::countr_zero(mask)] & ~3U;
    const Chunk within = (load(addresses) - window) / 4;
    if ((mask_of(within >= 2 * kChunkLanes) & mask) == 0 && window + 2 * sizeof(Chunk) <= bytes) {
      const Chunk low = __builtin_shufflevector(load(memory + window), within);
      const Chunk high = __builtin_shufflevector(load(memory + window + sizeof(Chunk)), within);
      return store_where(mask, to, within < kChunkLanes ? low : high);
    }
  }
  for_each_lane(mask,
                [&](u32 lane) { std::memcpy(to + lane, memory + (addresses[lane] & ~3U), 4); });
}

// Turns four chunks into four others, so that each group of four lanes forms a transposed matrix.
R600CL_LANES void transpose_quads(std::array<Chunk, 4>& chunks) {
  const auto zip = [&](Chunk a, Chunk b, u32 to) __attribute__((always_inline)) {
    chunks[to] =
        __builtin_shufflevector(a, b, 0, 16, 1, 17, 4, 20, 5, 21, 8, 24, 9, 25, 12, 28, 13, 29);
    chunks[to + 1] =
        __builtin_shufflevector(a, b, 2, 18, 3, 19, 6, 22, 7, 23, 10, 26, 11, 27, 14, 30, 15, 31);
  };
  for (u32 pass = 0; pass < 2; ++pass) {
    const std::array<Chunk, 4> old = chunks;
    zip(old[0], old[2], 0);
    zip(old[1], old[3], 2);
  }
}

namespace detail {

template <auto Body, class... Arguments>
[[gnu::target("avx512f,avx512vl,avx512bw,avx512dq,avx512cd,fma,bmi,bmi2,popcnt"),
  clang::min_vector_width(512)]] auto
with_avx512(Arguments... arguments) {
  return Body(HostVectors::Avx512, arguments...);
}

template <auto Body, class... Arguments>
[[gnu::target("avx2,fma,bmi,bmi2,popcnt")]] auto with_avx2(Arguments... arguments) {
  return Body(HostVectors::Avx2, arguments...);
}

template <auto Body, class... Arguments>
[[gnu::noinline]] auto with_baseline(Arguments... arguments) {
  return Body(HostVectors::Baseline, arguments...);
}

template <auto Body, class Result, class... Parameters, class... Arguments>
Result on_host(Result (*)(HostVectors, Parameters...), HostVectors vectors,
               Arguments&&... arguments) {
  if (vectors == HostVectors::Avx512) return with_avx512<Body, Parameters...>(arguments...);
  if (vectors == HostVectors::Avx2) return with_avx2<Body, Parameters...>(arguments...);
  return with_baseline<Body, Parameters...>(arguments...);
}

}  // namespace detail

// Calls the R600CL_LANES function Body, as compiled for these vectors, which are its first
// argument.
template <auto Body, class... Arguments>
auto on_host(HostVectors vectors, Arguments&&... arguments) {
  return detail::on_host<Body>(Body, vectors, arguments...);
}

}  // namespace r600cl::sim
