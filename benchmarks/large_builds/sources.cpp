#include "benchmarks/large_builds/sources.h"

#include <fmt/format.h>

namespace r600cl::bench {
namespace {

constexpr const char* kStart =
    "kernel void k(global ulong* out) { uint x = out[0], n = 500, sum = 0;\n";

std::string state_machine(int states, int (*jump)(int state)) {
  std::string source = kStart;
  for (int i = 0; i < states; ++i) {
    source += fmt::format(
        "S{0}: if (n-- == 0) goto done; x = x * 1664525 + 1013904223 + out[x & 31];\n"
        "sum = sum * 3 + {0}; if (x >> 28 == 0) goto S{1};\n",
        i, jump(i) % states);
  }
  return source + "goto S0; done: out[0] = sum; }";
}

}  // namespace

std::string streaming_hash() {
  std::string rounds;
  for (int i = 0; i < 80; ++i) {
    rounds += fmt::format(
        "w[{0}] += rotate(w[{1}], 45UL) ^ w[{2}] >> 7 ^ w[{3}];\n"
        "v[{4}] += (rotate(v[{5}], 50UL) ^ rotate(v[{5}], 46UL) ^ rotate(v[{5}], 23UL)) + w[{0}] +"
        " bitselect(v[{6}], v[{7}], v[{5}]) + {8}UL;\n",
        i % 16, (i + 1) % 16, (i + 14) % 16, (i + 9) % 16, i % 8, (i + 7) % 8, (i + 6) % 8,
        (i + 5) % 8, i * 0x9E37'79B9'7F4A'7C15ULL);
  }
  std::string uses;
  for (int i = 0; i < 7; ++i) {
    uses +=
        "init(&c); absorb(&c, out, n); absorb(&c, out + 8, n); absorb(&c, out, n + 1);\n"
        "absorb(&c, out + 4, n); absorb(&c, out + 2, n); squeeze(&c, out);\n";
  }
  return R"(
    typedef struct { ulong chain[8], block[16]; uint count; } Context;
    void compress(ulong* v, ulong* w) {)" +
         rounds + R"(}
    void init(Context* c) { *c = (Context){{1, 2, 3, 4, 5, 6, 7, 8}}; }
    void absorb(Context* c, global const ulong* data, uint n) {
      while (n-- != 0) {
        c->block[c->count++ % 16] ^= *data++;
        if (c->count % 16 == 0) compress(c->chain, c->block);
      }
    }
    void squeeze(Context* c, global ulong* digest) {
      if (c->count % 16 == 15) compress(c->chain, c->block);
      c->block[15] = c->count;
      compress(c->chain, c->block);
      for (int i = 0; i < 8; ++i) digest[i] = c->chain[i];
    }
    kernel void k(global ulong* out) { const uint n = 5 + out[31]; Context c;)" +
         uses + "}";
}

std::string falling_states(int count) {
  return state_machine(count, [](int state) { return state * 2 / 3; });
}

std::string jumping_states(int count) {
  return state_machine(count, [](int state) { return state * 37 + 11; });
}

std::string nested_ifs(int depth) {
  std::string source = kStart;
  for (int i = 0; i < depth; ++i)
    source +=
        fmt::format("if (x >> {} & 1) {{ x = x * 5 + out[x & 31]; out[x & 15] = {};\n", i % 31, i);
  for (int i = 0; i < depth; ++i) source += "x ^= out[x & 7]; }\n";
  return source + "out[0] = x; }";
}

std::string nested_loops(int depth) {
  std::string source = kStart;
  for (int i = 0; i < depth; ++i) {
    source += fmt::format(
        "for (uint i{0} = 0; i{0} < (uint)out[{1}]; ++i{0}) {{\n"
        "x = x * 5 + out[x & 31] + i{0}; if (x == {0} + 77) return;\n",
        i, i % 32);
  }
  return source + "out[x & 31] = x;" + std::string(depth + 1, '}');
}

std::string carried_values(int count) {
  std::string source = kStart;
  for (int i = 0; i < count; ++i) source += fmt::format("uint v{0} = x * {0} + n;\n", i);
  source += "for (uint i = 0; i < x; ++i) {\n";
  for (int i = 0; i < count; ++i) {
    source += fmt::format("v{0} = rotate(v{0}, 5u) + (v{1} ^ v{2});\n", i, (i * 7 + 1) % count,
                          (i + 1) % count);
  }
  source += "}\n";
  for (int i = 0; i < count; ++i) source += fmt::format("sum = sum * 3 + v{};\n", i);
  return source + "out[0] = sum; }";
}

}  // namespace r600cl::bench
