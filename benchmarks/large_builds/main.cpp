// Processor time from a large kernel's source to its first result, here and with PoCL. Each is a
// new process with empty caches. Ours includes simulating one work-item on CYPRESS.
#include "benchmarks/measuring.h"
#include "tests/harness/opencl.h"

namespace r600cl::bench {
namespace {

using namespace test;

constexpr double kTarget = 2;

// The usual init, update and final round a block function of 80 rounds, which has 49 callers.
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

// Each state may fall back to an earlier one, so the loops nest deeply.
std::string state_machine(int states) {
  std::string source = "kernel void k(global ulong* out) { uint x = out[0], n = 500, sum = 0;\n";
  for (int i = 0; i < states; ++i) {
    source += fmt::format(
        "S{0}: if (n-- == 0) goto done; x = x * 1664525 + 1013904223 + out[x & 31];\n"
        "sum = sum * 3 + {0}; if (x >> 28 == 0) goto S{1};\n",
        i, i * 2 / 3);
  }
  return source + "goto S0; done: out[0] = sum; }";
}

void print_first_result(const std::string& source) {
  const Session cl(find_devices("").front());
  const Buffer out = cl.buffer(std::vector<cl_ulong>(32));
  cl.launch(cl.kernel(source, "k"), {1}, {1}, out);
  fmt::print("{}\n", cl.read<cl_ulong>(out).front());
}

// Gives the time and the result.
std::pair<double, std::string> measure(const std::string& vendor, const std::string& source) {
  const TemporaryDirectory folder;
  write_file(folder / "k.cl", source);
  const double before = processor_seconds_of_children();
  const std::string result = output_of({"R600CL_CACHE_DIR=", "POCL_CACHE_DIR=" + folder.path(),
                                        "R600CL_DEVICE=sim:cypress", "OCL_ICD_VENDORS=" + vendor,
                                        this_program(), folder / "k.cl"});
  return {processor_seconds_of_children() - before, result};
}

void compare(std::string_view name, const std::string& source) {
  const auto [ours, our_result] = measure(our_icd(), source);
  const auto [pocl, pocl_result] = measure(kPoclIcd, source);
  if (our_result != pocl_result) throw std::runtime_error(fmt::format("{}: results differ", name));
  fmt::print("{:<36}{:>8.2f}{:>8.2f}{:>8.2f}{:>8.2f}  {}\n", name, ours, pocl, ours / pocl, kTarget,
             ours / pocl <= kTarget ? "met" : "MISSED");
}

void compare_all() {
  fmt::print("{:<36}{:>8}{:>8}{:>8}{:>8}\n", "To the first result, processor s", "r600cl", "PoCL",
             "Ratio", "Target");
  compare("Streaming hash", streaming_hash());
  for (const int states : {60, 240})
    compare(fmt::format("{} states joined by goto", states), state_machine(states));
}

}  // namespace
}  // namespace r600cl::bench

int main(int count, char** arguments) try {
  if (count > 1) {
    r600cl::bench::print_first_result(r600cl::test::read_file(arguments[1]));
  } else {
    r600cl::bench::compare_all();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
