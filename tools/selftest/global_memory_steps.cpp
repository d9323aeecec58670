// Stores, atomics, and loads of what the same launch has stored.
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

void vectors(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel =
      kernel_of(cl, "((global uint4*)out)[id] = ((global uint4*)in)[id ^ n].wzyx;");
  cl.launch(kernel, {kItems / 4}, {kWorkGroupSize}, out, cl.buffer(words_of(input)), 7U);
  compare(cl.read<u32>(out), words_of([](u32 i) { return input(i ^ 31); }));
}

}  // namespace

Steps global_memory_steps() {
  return {
      {"bytes", computes(R"(global uchar* bytes = (global uchar*)(out + id);
                            bytes[id & 3] = ((global const uchar*)in)[4 * id + 1];)",
                         [](u32 id) { return (input(id) >> 8 & 255) << 8 * (id & 3); })},
      {"shorts", computes(R"(float4 x = convert_float4(as_uchar4(in[id]));
                             ((global ushort*)(out + id))[id & 1] = x.x + 2 * x.y + 4 * x.z + 8 * x.w;)",
                          [](u32 id) {
                            u32 sum = 0;
                            for (u32 byte = 0; byte < 4; ++byte)
                              sum += (input(id) >> 8 * byte & 255) << byte;
                            return sum << 16 * (id & 1);
                          })},
      {"tables",
       computes("out[id] = in[3] + id * in[70] + ((global const uchar*)in)[2001];",
                [](u32 id) { return input(3) + id * input(70) + (input(500) >> 8 & 0xFF); })},
      {"vectors", vectors, "Can a cacheless store write four dwords?"},
      {"own-stores",
       computes("out[id] = in[id]; barrier(CLK_GLOBAL_MEM_FENCE); uint x = out[id ^ n];"
                "barrier(CLK_GLOBAL_MEM_FENCE); out[id] = x;",
                [](u32 id) { return input(id ^ 7); })},
      {"in-place",
       computes(R"(out[id] += in[id];
                   barrier(CLK_GLOBAL_MEM_FENCE);
                   uint x = out[id ^ 1];
                   barrier(CLK_GLOBAL_MEM_FENCE);
                   out[id] += 2 * x;)",
                [](u32 id) { return input(id) + 2 * input(id ^ 1); }),
       "Does an uncached read see a store to a line that was read before?"},
      {"global-atomics",
       computes("atomic_add(out + id, in[id]); atomic_add(out + id, atomic_xchg(out + id, n));",
                [](u32 id) { return input(id) + 7; })},
      {"compare-and-swap",
       computes(R"(uint before = atomic_cmpxchg(out + id, id & 1, in[id]);
                   atomic_sub(out + id, before + n);)",
                [](u32 id) { return (id % 2 == 0 ? input(id) : 0) - 7; }),
       "Does compare-and-exchange work in global memory?"},
      {"indexed-registers",
       computes(R"(uint array[48];
                   for (uint i = 0; i < 48; i++) array[i] = in[i] + id;
                   array[in[id] % 48] = n;
                   out[id] = array[id % 48] + array[in[id] >> 27];)",
                [](u32 id) {
                  const auto element = [&](u32 i) {
                    return i == input(id) % 48 ? 7 : input(i) + id;
                  };
                  return element(id % 48) + element(input(id) >> 27);
                }),
       "Can each lane index registers by its own AR?"},
      {"private-memory", computes(R"(uint array[512];
                                     for (uint i = 0; i < 512; i++) array[i] = in[i] + id;
                                     out[id] = array[in[id] >> 23];)",
                                  [](u32 id) { return input(input(id) >> 23) + id; })},
  };
}

}  // namespace r600cl::tool
