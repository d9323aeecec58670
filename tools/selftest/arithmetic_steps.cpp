// The ALU, through what the compiler makes of OpenCL C.
#include <bit>

#include "hardware/isa/evaluate.h"
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {

Steps arithmetic_steps() {
  return {
      {"integers",
       computes("out[id] = rotate(in[id], n) * in[0] + in[id] / (id + n);",
                [](u32 id) { return std::rotl(input(id), 7) * input(0) + input(id) / (id + 7); })},
      {"short-products",
       computes(R"(int x = (int)in[id] >> 12, y = (int)in[id ^ 1] >> 22;
                   out[id] = mul24(x, y) ^ mad24(x, (int)n, y) ^ mul24(in[id] >> 20, id);)",
                [](u32 id) {
                  const i32 x = static_cast<i32>(input(id)) >> 12,
                            y = static_cast<i32>(input(id ^ 1)) >> 22;
                  return (x * y) ^ (x * 7 + y) ^ ((input(id) >> 20) * id);
                }),
       "Do the 24-bit multiplications work as the manuals describe them?"},
      {"media",
       computes("out[id] = amd_bytealign(in[id], in[id ^ 1], id);",
                [](u32 id) {
                  return static_cast<u32>((u64{input(id)} << 32 | input(id ^ 1)) >> id % 4 * 8);
                }),
       "Does BYTE_ALIGN_INT work as the manuals describe it?"},
      {"packed-bytes",
       computes("uint a = in[id], b = in[id ^ 1], c = in[id ^ 2];"
                "out[id] = amd_lerp(a, b, c) ^ amd_sad(a, b, c) ^ amd_sadhi(a, c, b);",
                [](u32 id) {
                  using enum hw::AluOp;
                  const u32 a = input(id), b = input(id ^ 1), c = input(id ^ 2);
                  return hw::evaluate(LerpUint, a, b, c) ^ hw::evaluate(SadAccumUint, a, b, c) ^
                         hw::evaluate(SadAccumHiUint, a, c, b);
                }),
       "Do LERP_UINT and SAD_ACCUM_UINT work as the manuals describe them?"},
      {"pack",
       computes("uint a = in[id];"
                "out[id] = amd_pack((float4)(a & 255, (a >> 8 & 255) + 0.75f, a >> 16, id));",
                [](u32 id) { return (input(id) & 0xFF'FFFF) | id << 24; }),
       "Does FLT_TO_UINT4 truncate, and keep the low byte, as the manuals describe it?"},
      {"floats", computes("float x = id + n; out[id] = sqrt(x * x) + 6 * x / (2 * x) + 0.5f;",
                          [](u32 id) { return id + 10; })},
      {"int-to-float",
       computes("out[id] = as_uint((float)(int)in[id]) ^ as_uint((float)in[id ^ 1]);",
                [](u32 id) {
                  return std::bit_cast<u32>(static_cast<float>(static_cast<i32>(input(id)))) ^
                         std::bit_cast<u32>(static_cast<float>(input(id ^ 1)));
                }),
       "Are integers converted to the nearest float?"},
      {"constants",
       computes("constant uint table[4] = {11, 22, 33, 44}; out[id] = table[in[id] & 3];",
                [](u32 id) { return 11 * (input(id) % 4 + 1); })},
  };
}

}  // namespace r600cl::tool
