// Local memory and barriers.
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {

Steps local_memory_steps() {
  return {
      {"local-memory", computes(
                           R"(local uint shared[256];
                              shared[lane] = in[id];
                              barrier(CLK_LOCAL_MEM_FENCE);
                              out[id] = shared[lane ^ 255];)",
                           [](u32 id) { return input(id ^ 255); }, 256)},
      {"local-pairs",
       computes(
           R"(local uint shared[64];
              shared[lane] = in[id];
              barrier(CLK_LOCAL_MEM_FENCE);
              out[id] = (shared[lane ^ 1] - shared[lane ^ 2]) ^ (shared[lane ^ n] - id) ^
                        (id - shared[lane ^ 32]);)",
           [](u32 id) {
             return (input(id ^ 1) - input(id ^ 2)) ^ (input(id ^ 7) - id) ^ (id - input(id ^ 32));
           }),
       "Do paired reads of local memory work, with either queue as either operand?"},
      {"local-bytes",
       computes(
           R"(local char bytes[64];
              local short shorts[64];
              bytes[lane] = shorts[lane] = in[id];
              barrier(CLK_LOCAL_MEM_FENCE);
              out[id] = bytes[lane ^ n] + shorts[lane ^ n];)",
           [](u32 id) { return static_cast<i8>(input(id ^ 7)) + static_cast<i16>(input(id ^ 7)); }),
       "Do signed reads of local bytes and shorts work?"},
      {"local-atomics", computes(R"(local uint sum;
                                    if (lane == 0) sum = 0;
                                    barrier(CLK_LOCAL_MEM_FENCE);
                                    uint before = atomic_add(&sum, lane);
                                    barrier(CLK_LOCAL_MEM_FENCE);
                                    out[id] = sum + (before > sum);)",
                                 [](u32) { return kWorkGroupSize * (kWorkGroupSize - 1) / 2; })},
      {"barrier-loop",
       computes(
           R"(local uint ring[256];
              uint x = in[id];
              for (uint i = 0; i < n * 5; i++) {
                ring[lane] = x;
                barrier(CLK_LOCAL_MEM_FENCE);
                x = ring[(lane + 65) & 255] + 1;
                barrier(CLK_LOCAL_MEM_FENCE);
              }
              out[id] = x;)",
           [](u32 id) { return input((id & ~255U) | ((id + 35 * 65) & 255)) + 35; }, 256),
       "Does a barrier work inside a loop?"},
  };
}

}  // namespace r600cl::tool
