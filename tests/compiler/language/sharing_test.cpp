// Functions that exist once in the code, and loops that are flattened.
#include <CL/cl_r600cl.h>
#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

constexpr size_t kItems = 64;

// As a loop, `mix` is small and is inlined. Written out, it is large enough to be shared.
constexpr const char* kFunctions = R"(
  typedef struct { uint v[4]; } State;
  #define R1(i) s->v[(i) & 3] = rotate(s->v[(i) & 3] + s->v[(i) + 1 & 3], 7U) ^ key[(i) & 1];
  #define R4(i) R1(i) R1(i + 1) R1(i + 2) R1(i + 3)
  #define R16 R4(0) R4(0) R4(0) R4(0)
  #define R128 R16 R16 R16 R16 R16 R16 R16 R16
  #ifdef WRITTEN_OUT
    #define ROUNDS R128 R128 R128 R128
  #else
    #define ROUNDS _Pragma("nounroll") for (int i = 0; i < 128; ++i) { R4(0) }
  #endif
  ulong mix(State* s, const uint* key, global const uint* salt) {
    s->v[3] += *salt;
    ROUNDS
    return upsample(s->v[0], s->v[2]);
  }
  #define MIX(state) sum += mix(&state, key, salt + id)
  #define TEN(x) x; x; x; x; x; x; x; x; x; x
)";

struct Result {
  std::vector<cl_ulong> values;
  size_t code_bytes = 0;
  cl_uint registers = 0;
};

Result run(const Session& cl, const std::string& source, const char* options) {
  std::vector<cl_uint> salt(kItems);
  for (size_t i = 0; i < kItems; ++i) salt[i] = i * 2654435761U >> 8;
  const Buffer out = cl.buffer(std::vector<cl_ulong>(kItems));
  const Kernel kernel = cl.kernel(source, "k", options);
  cl.launch(kernel, {kItems}, {kItems}, out, cl.buffer(salt));
  Result result{.values = cl.read<cl_ulong>(out)};
  const auto code_info = reinterpret_cast<clGetKernelCodeInfoR600CL_fn>(
      clGetExtensionFunctionAddress("clGetKernelCodeInfoR600CL"));
  result.registers =
      query<cl_uint>(code_info, kernel, cl.device(), kItems, CL_KERNEL_CODE_REGISTERS_R600CL);
  check(code_info(kernel, cl.device(), kItems, CL_KERNEL_CODE_WORDS_R600CL, 0, nullptr,
                  &result.code_bytes));
  return result;
}

// Gives the size of the machine code.
size_t expect_same_as_inlined(const std::string& functions, const std::string& body,
                              const std::string& options = "") {
  const Session cl;
  const std::string source = kFunctions + functions + R"(
    kernel void k(global ulong* out, global const uint* salt) {
      const uint id = get_global_id(0);
      uint key[2] = {id, 5};
      State a = {{1, 2, 3, id}}, b = {{id, 7, 8, 9}};
      ulong sum = 0;)" + body +
                             "out[id] = sum + a.v[1] + b.v[3]; }";
  const Result shared = run(cl, source, ("-DWRITTEN_OUT " + options).c_str());
  EXPECT_EQ(shared.values, run(cl, source, "").values);
  return shared.code_bytes;
}

TEST(SharedFunctions, ExistOnce) {
  const size_t few = expect_same_as_inlined("", "MIX(a); MIX(b); MIX(a); MIX(b); MIX(a);");
  EXPECT_LT(expect_same_as_inlined("", "TEN(MIX(a)); TEN(MIX(b));"), few);
}

TEST(SharedFunctions, ReturnToEachWorkItemsOwnCall) {
  const std::string body = R"(
    const float early = id * 0.5f;
    global const uint* next = salt;
    TEN(if (sum >> 3 & 1) MIX(a); else key[1] += *next++);
    if (id == 9) { out[id] = sum; return; }
    for (uint i = 0; i < id % 7; ++i) {
      if (i & 1) continue;
      for (uint j = 0; j < i; ++j) { if (salt[j] & 1) MIX(b); if (sum % 5 == 0) break; }
    }
    sum += (int)early + *next;)";
  expect_same_as_inlined("", body);
  expect_same_as_inlined("", body, "-cl-opt-disable");
}

TEST(SharedFunctions, CallEachOther) {
  expect_same_as_inlined(R"(
    ulong outer(State* s, State t, global const uint* salt) {
      const uint id = 0, key[2] = {s->v[0], t.v[1]};
      ulong sum = 0;
      TEN(if (sum & 16) MIX(t); else MIX(*s));
      return sum;
    })",
                         "TEN(sum ^= outer(&a, b, salt + id)); MIX(b);");
}

TEST(SharedFunctions, AreInlinedWherePointersOverlapOrVary) {
  expect_same_as_inlined("", R"(
    TEN(MIX(a));
    sum += mix(&a, a.v + 1, salt);
    sum += mix(id & 1 ? &a : &b, b.v, salt);)");
}

TEST(SharedFunctions, MayWorkInPlace) {
  const auto code_for = [](const char* calls) {
    return expect_same_as_inlined("#define IN_PLACE(state) sum += mix(&state, state.v, salt)\n",
                                  calls);
  };
  EXPECT_LT(code_for("TEN(IN_PLACE(a)); TEN(IN_PLACE(b));"),
            code_for("IN_PLACE(a); IN_PLACE(b); IN_PLACE(a);"));
  code_for("TEN(IN_PLACE(a); MIX(a));");
}

TEST(SharedFunctions, MayIndexTheirCallersArraysWithinBounds) {
  const std::string function = R"(
    ulong stir(State* s, uint* table, global const uint* salt) {
      const uint key[2] = {table[*salt & 3], 9};
      #pragma nounroll
      for (int i = 4; i < 7; ++i) table[i] += table[i - 3] ^ s->v[0];
      ROUNDS
      return s->v[1];
    }
    #define STIR(state) sum += stir(&state, table + 1, salt + id)
  )";
  const auto code_for = [&](const std::string& calls) {
    return expect_same_as_inlined(function,
                                  "uint table[9] = {1, 2, id, 4, 5, 6, 7, 8, 9};" + calls +
                                      "for (int i = 0; i < 9; ++i) sum = sum * 3 + table[i];");
  };
  EXPECT_LT(code_for("TEN(STIR(a)); TEN(STIR(b));"), code_for("STIR(a); STIR(b); STIR(a);"));
}

TEST(SharedFunctions, LeaveBarriersOutsideTheirLoop) {
  expect_same_as_inlined("", R"(
    local uint other[64];
    if (id & 2) MIX(a);
    other[id] = a.v[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    key[0] = other[63 - id];
    TEN(if (sum & 4) MIX(b); else sum += 3);)");
}

// Each state goes on to the next, or now and then to the one that `jump` names.
void expect_right_state_machine(u32 states, u32 (*jump)(u32 state)) {
  constexpr u32 kSteps = 400;
  std::string source = fmt::format(
      "kernel void k(global ulong* out, global const uint* salt) {{\n"
      "uint x = get_global_id(0), n = {}, sum = 0;\n",
      kSteps);
  for (u32 state = 0; state < states; ++state) {
    source += fmt::format(
        "S{0}: if (n-- == 0) goto done; x = x * 1664525 + 1013904223; sum = sum * 3 + {0};\n"
        "if (x >> 27 == 0) goto S{1};\n",
        state, jump(state) % states);
  }
  source += "goto S0; done: out[get_global_id(0)] = sum; }";

  std::vector<cl_ulong> expected;
  for (u32 id = 0; id < kItems; ++id) {
    u32 sum = 0;
    for (u32 step = 0, state = 0, x = id; step < kSteps; ++step) {
      x = x * 1664525 + 1013904223;
      sum = sum * 3 + state;
      state = (x >> 27 == 0 ? jump(state) : state + 1) % states;
    }
    expected.push_back(sum);
  }
  const Result result = run(Session(), source, "");
  EXPECT_EQ(result.values, expected) << states << " states";
  // The machine has four variables, however many states it has.
  EXPECT_LE(result.registers, 32) << states << " states";
}

TEST(DeepLoops, CountAsTheirStateMachineDoes) {
  for (const u32 states : {24, 120})
    expect_right_state_machine(states, [](u32 state) { return state * 2 / 3; });
}

TEST(DeepLoops, MayHaveManyEntries) {
  expect_right_state_machine(120, [](u32 state) { return state * 37 + 11; });
}

}  // namespace
}  // namespace r600cl::test
