// Work-items of one wavefront that wait for each other. The data under each lock is plain.
#include <gtest/gtest.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using Words = std::vector<u32>;

struct Lock {
  const char* name;
  const char* code;  // runs WORK once, while holding `lock`, two words that start as zero
};

constexpr auto kLocks = std::to_array<Lock>({
    {"spin", "while (atomic_cmpxchg(lock, 0, 1) != 0) {} WORK; atomic_xchg(lock, 0);"},
    {"flag", R"(for (bool done = false; !done;)
                  if (atomic_xchg(lock, 1) == 0) { WORK; atomic_xchg(lock, 0); done = true; })"},
    {"break",
     "while (true) if (atomic_cmpxchg(lock, 0, 1) == 0) { WORK; atomic_dec(lock); break; }"},
    {"continue", R"(for (bool done = false; !done; ) {
                      if (atomic_or(lock, 4) & 4) continue;
                      WORK; atomic_and(lock, ~4); done = true;
                    })"},
    {"return", "for (;;) if (atomic_max(lock, 1) == 0) { WORK; atomic_min(lock, 0); return; }"},
    {"goto", "again: if (atomic_xchg(lock, 1)) goto again; WORK; atomic_xchg(lock, 0);"},
    {"tickets", R"(const uint mine = atomic_inc(lock);
                   while (atomic_add(lock + 1, 0) != mine) {}
                   WORK; atomic_inc(lock + 1);)"},
    {"test_first", R"(do while (*lock != 0) {} while (atomic_xchg(lock, 1) != 0);
                      WORK; atomic_xchg(lock, 0);)"},
    {"nested", R"(while (atomic_xchg(lock, 1)) {}
                  while (atomic_xchg(lock + 1, 1)) {}
                  atomic_xchg(lock, 0); WORK; atomic_xchg(lock + 1, 0);)"},
    {"in_both_arms", R"(if (id % 3 == 0) { while (atomic_xchg(lock, 1)) {} }
                        else { while (atomic_cmpxchg(lock, 0, 2)) {} }
                        WORK; atomic_xchg(lock, 0);)"},
    {"own_fetch_or", R"(uint old;
                        do do old = *lock; while (atomic_cmpxchg(lock, old, old | 1) != old);
                        while (old & 1);
                        WORK; atomic_and(lock, ~1);)"},
    {"sequence",
     R"(for (uint even = 0; atomic_cmpxchg(lock, even, even + 1) != even;) even = *lock & ~1;
                    WORK; atomic_inc(lock);)"},
    {"volatile_flag", R"(for (volatile bool got = false; !got;) got = !atomic_xchg(lock, 1);
                         WORK; atomic_xchg(lock, 0);)"},
    {"volatile_tickets", R"(const uint mine = atomic_inc(lock);
                            while (lock[1] != mine) {}
                            WORK; lock[1] = mine + 1;)"},
    {"one_swap", R"(for (uint held = 0; held < 2; ++held) {
                      while (atomic_cmpxchg(lock, held, !held) != held) {}
                      if (!held) WORK;
                    })"},
});

class OwnBackEndLocks : public testing::TestWithParam<Lock> {
 protected:
  static constexpr u32 kGroup = 96;
  static constexpr u32 kGroups = 2;
  static constexpr u32 kTurns = 2;

  // Waiting for a time slice to end would also free the holder, but far later than this.
  Words run(const std::string& space, const std::string& kernel_body) const {
    const Kernel kernel = cl.kernel(
        "#define WORK (data[0] += id + 1, ++data[1])\n"
        "void locked(volatile " +
            space + " uint* lock, " + space + " uint* data, uint id) {" + GetParam().code + "}\n" +
            "kernel void test(global uint* locks, global uint* restrict out, uint turns) {" +
            "const uint id = get_local_id(0);" + kernel_body + "}",
        "test");
    const Buffer locks = cl.buffer(Words(2)), out = cl.buffer(Words(2));
    set_arguments(kernel, locks, out, kTurns);
    const Event event = cl.enqueue(kernel, {kGroups * kGroup}, {kGroup});
    Session::wait(event);
    const auto at = [&](cl_profiling_info name) {
      return query<cl_ulong>(clGetEventProfilingInfo, event, name);
    };
    EXPECT_LT(at(CL_PROFILING_COMMAND_END) - at(CL_PROFILING_COMMAND_START), 90'000'000);
    return cl.read<u32>(out);
  }

  const Words expected{kTurns * kGroups * kGroup * (kGroup + 1) / 2, kTurns * kGroups * kGroup};
  Session cl{find_devices().front(), CL_QUEUE_PROFILING_ENABLE};
};

TEST_P(OwnBackEndLocks, InGlobalMemory) {
  EXPECT_EQ(run("global", "for (uint i = 0; i < turns; ++i) locked(locks, out, id);"), expected);
}

TEST_P(OwnBackEndLocks, InLocalMemory) {
  EXPECT_EQ(run("local", R"(
                local uint lock[2], data[2];
                if (id < 2) lock[id] = data[id] = 0;
                barrier(CLK_LOCAL_MEM_FENCE);
                for (uint i = 0; i < turns; ++i) locked(lock, data, id);
                barrier(CLK_LOCAL_MEM_FENCE);
                if (id < 2) atomic_add(out + id, data[id]);)"),
            expected);
}

INSTANTIATE_TEST_SUITE_P(, OwnBackEndLocks, testing::ValuesIn(kLocks),
                         [](const auto& info) { return std::string(info.param.name); });

TEST(OwnBackEndWaits, AReleaseMayStandInABranchBesideABarrier) {
  constexpr u32 kItems = 96;
  const Session cl;
  for (const std::string body : {
           "LOCK; if (*sum > 1000 * n) { UNLOCK; return; } *sum += 2; UNLOCK; SYNC; done[id] = 1;",
           R"(for (uint i = 0;; ++i) { LOCK; if (i == n) { UNLOCK; break; } ++*sum; UNLOCK; SYNC; }
              done[id] = 1;)",
           "LOCK; if (n == 2) { *sum += 2; UNLOCK; SYNC; done[id] = *sum == 192; } else UNLOCK;",
           "if (n == 2) { SYNC; LOCK } else { LOCK } *sum += 2; UNLOCK; done[id] = 1;",
       }) {
    const Kernel kernel = cl.kernel(R"(
        #define LOCK while (atomic_xchg(lock, 1)) {}
        #define UNLOCK atomic_xchg(lock, 0)
        #define SYNC barrier(CLK_GLOBAL_MEM_FENCE)
        kernel void test(global uint* lock, global uint* sum, global uint* done, uint n) {
          const uint id = get_global_id(0);)" +
                                        body + "}",
                                    "test");
    const Buffer sum = cl.buffer(Words(1)), done = cl.buffer(Words(kItems));
    cl.launch(kernel, {kItems}, {kItems}, cl.buffer(Words(1)), sum, done, 2U);
    EXPECT_EQ(cl.read<u32>(sum), Words{2 * kItems}) << body;
    EXPECT_EQ(cl.read<u32>(done), Words(kItems, 1)) << body;
  }
}

TEST(OwnBackEndWaits, AWorkItemMayWaitForAWriteInTheOtherArmOfAnIf) {
  const Session cl;
  const Kernel kernel = cl.kernel(R"(
      kernel void test(global uint* ready, global uint* data) {
        const uint id = get_global_id(0);
        if (id % 2 == 0) {
          while (atomic_or(ready + id, 0) == 0) {}
          data[id] = data[id + 1] + 1;
        } else {
          data[id] = 10 * id;
          atomic_inc(ready + id - 1);
        }
      })",
                                  "test");
  const Buffer data = cl.buffer(Words(4));
  cl.launch(kernel, {4}, {4}, cl.buffer(Words(4)), data);
  EXPECT_EQ(cl.read<u32>(data), (Words{11, 10, 31, 30}));
}

}  // namespace
}  // namespace r600cl::test
