// The IR that the front end hands to the back ends. tests/compiler/language runs such kernels.
#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

std::string ir_of(const std::string& source, const std::string& options = "") {
  static Worker worker(worker_path());
  Request request = request_for(source, options);
  request.list_ir = true;
  std::string ir;
  const Reply reply = worker.build(request, [&](std::string_view listing) {
    if (listing.starts_with("; k, after the front end")) ir = listing;
  });
  EXPECT_EQ(reply.kind, Reply::Kind::Built) << reply.log;
  return ir;
}

size_t count(std::string_view text, std::string_view word) {
  size_t found = 0;
  for (size_t at = text.find(word); at != text.npos; at = text.find(word, at + 1)) ++found;
  return found;
}

TEST(Passes, TrustRestrictOnlyWithoutABarrier) {
  const std::string source = R"(
    int helper(global int* restrict a, global int* restrict b) {
      const int before = a[0];
      b[0] = 1;
      BETWEEN;
      return before + a[0];
    }
    kernel void k(global int* restrict a, global int* restrict b) { b[1] = helper(a, b); })";
  EXPECT_EQ(count(ir_of(source, "-DBETWEEN="), " load "), 1);
  EXPECT_EQ(count(ir_of(source, "-DBETWEEN=barrier(CLK_GLOBAL_MEM_FENCE)"), " load "), 2);
  EXPECT_EQ(count(ir_of(source, "-DBETWEEN=mem_fence(CLK_GLOBAL_MEM_FENCE)"), " load "), 2);
}

// The helper's return leaves a scope, for which Clang makes a switch with an unreachable default.
TEST(Passes, FenceOnlyTheLoopsThatWait) {
  const std::string source = R"(
    int find(global int* keys, int key) {
      for (int i = 0; i < 100; ++i) {
        const int found = keys[i];
        if (found == key) return i;
        if (found < 0) break;
      }
      return -1;
    }
    kernel void k(global int* keys, global int* count, global int* out, int n) {
      for (int key = 0; key < n; ++key) {
        const int at = find(keys, key);
        if (at < 0) continue;
        const int place = atomic_inc(count);
        if (place < 10) out[place] = at; else { atomic_dec(count); WHEN_FULL; }
      }
    })";
  EXPECT_THAT(ir_of(source, "-DWHEN_FULL="), Not(HasSubstr("fence")));
  EXPECT_THAT(ir_of(source, "-DWHEN_FULL=--key"), HasSubstr("fence"));
}

TEST(Passes, KnowThatLocalArgumentsOverlapNothing) {
  EXPECT_EQ(count(ir_of(R"(
    kernel void k(global int* out, local int* a, local int* b) {
      a[0] = 1; b[0] = 2; out[0] = 3;
      out[1] = a[0];
    })"),
                  " load "),
            0);
}

TEST(Passes, UnrollLoopsThatKeepAnArrayOutOfRegisters) {
  const std::string source = kernel_with(R"(
    int w[16];
    for (int i = 0; i < 16; ++i) w[i] = out[i];
    for (int i = 16; i < 80; ++i) w[i & 15] = rotate(w[(i + 13) & 15] ^ w[(i + 8) & 15] ^ w[i & 15], 1);
    out[0] = w[15];)");
  EXPECT_THAT(ir_of(source), Not(HasSubstr("alloca")));
  EXPECT_THAT(ir_of(source, "-cl-opt-disable"), HasSubstr("alloca"));
}

TEST(Passes, UnrollLoopsWhoseTripsFollowFromAnotherLoop) {
  EXPECT_THAT(ir_of(kernel_with(R"(
    int v[12], i = 0;
    for (; i < 4; ++i) v[i] = out[i];
    for (int* p = v + i; p != v + 12; ++p) *p = p[-1] * p[-4];
    for (i = 0; i < 12; ++i) {
      for (int j = i + 1; j < 12; ++j) v[j] -= v[i] * v[j - 1];
    }
    out[0] = v[11];)")),
              Not(HasSubstr("alloca")));
}

TEST(Passes, ReadAnUnchangedStructArgumentInPlace) {
  EXPECT_THAT(ir_of(R"(
    typedef struct __attribute__((packed)) { char c; int a[100]; } Table;
    kernel void k(global int* out, Table table) { out[0] = table.a[out[1]]; })"),
              Not(HasSubstr("alloca")));
}

TEST(Passes, MakeArithmeticScalarAndKeepAccessesWide) {
  const std::string ir = ir_of("kernel void k(global float4* p) { p[0] = p[1] + p[2]; }");
  EXPECT_EQ(count(ir, "load <4 x float>"), 2);
  EXPECT_EQ(count(ir, "fadd float"), 4);
  EXPECT_EQ(count(ir, "store <4 x float>"), 1);
}

TEST(Passes, FoldARequiredGroupSize) {
  EXPECT_THAT(ir_of("__attribute__((reqd_work_group_size(48, 1, 1)))" +
                    kernel_with("out[0] = get_local_size(0) + get_local_id(1);")),
              HasSubstr("store i32 48,"));
}

TEST(Passes, LeaveNoOperationThatTheBackEndsLack) {
  const std::string source = R"(
    kernel void k(global float* f, global long* l) {
      switch (l[0]) {
        case 1: f[0] = f[1] / f[2]; break;
        case 2: l[1] /= l[2]; break;
        case 7: f[3] = l[3]; break;
      }
    })";
  for (const char* options : {"", "-cl-opt-disable"}) {
    const std::string ir = ir_of(source, options);
    for (const char* word : {" switch ", " fdiv ", "div i64", "tofp i64", "@library."}) {
      EXPECT_THAT(ir, Not(HasSubstr(word))) << options;
    }
  }
}

// Its loops nest too deeply for the stack, and the stages that replace them share their variables.
TEST(Passes, KeepAStateMachineInRegisters) {
  constexpr int kStates = 16;
  std::string body = "int at = get_global_id(0), hash = 0;";
  for (int state = 0; state < kStates; ++state) {
    body += fmt::format(
        "s{}: hash = hash * 31 + out[at]; if (++at > 99) goto end;"
        "if (hash & 1) goto s{}; if (hash & 2) goto s{};",
        state, (state * 5 + 3) % kStates, (state * 7 + 2) % kStates);
  }
  const Program program = program_of(kernel_with(body + "end: out[get_global_id(0)] = hash;"));
  for (const Variant& variant : program.kernels.front().variants) EXPECT_EQ(variant.spills, 0);
}

TEST(Passes, TakeOneOverARootAsAReciprocalRoot) {
  const std::string source = "kernel void k(global T* p) { p[0] = N / sqrt(p[1]); }";
  const auto roots = [&](const std::string& options) {
    return count(ir_of(source, options), "float @__r600_rsqrt(float %");
  };
  EXPECT_EQ(roots("-DT=float -DN=1"), 1);
  EXPECT_EQ(roots("-DT=float4 -DN=1"), 4);
  EXPECT_EQ(roots("-DT=float -DN=p[2]"), 0);
  EXPECT_EQ(count(ir_of(source, "-DT=float -DN=1"), "@__r600_sqrt"), 0);
  EXPECT_NE(count(ir_of(source, "-DT=float -DN=1 -cl-fp32-correctly-rounded-divide-sqrt"),
                  "@__r600_recip"),
            0);
}

TEST(Passes, DivideLongsByConstantsWithoutALoop) {
  EXPECT_THAT(ir_of("kernel void k(global long* p) { p[0] = p[1] % 1000000007; }"),
              Not(HasSubstr(" br ")));
}

}  // namespace
}  // namespace r600cl::compiler
