// Arguments, variables and the functions through which work-items work together.
#include <gmock/gmock.h>

#include "tests/harness/opencl.h"

namespace r600cl::test {
namespace {

using testing::ElementsAre;

// Runs kernel k, whose first argument is `count` zeroed words, and gives those.
template <class... Arguments>
std::vector<int> run(const Session& cl, const std::string& source, size_t count, size_t items,
                     const Arguments&... arguments) {
  std::vector<std::vector<int>> results;
  for (const char* options : {"", "-cl-opt-disable"}) {
    const Buffer out = cl.buffer(std::vector<int>(count));
    cl.launch(cl.kernel(source, "k", options), {items}, {items}, out, arguments...);
    results.push_back(cl.read<int>(out));
  }
  EXPECT_EQ(results[0], results[1]) << "with and without optimisation";
  return results[0];
}

std::vector<int> each_of(int count, const std::function<int(int)>& value) {
  std::vector<int> values;
  for (int i = 0; i < count; ++i) values.push_back(value(i));
  return values;
}

TEST(WorkItemFunctions, TakeAnyDimensionAtRunTime) {
  const Session cl;
  const Buffer out = cl.buffer(std::vector<int>(5 * 8));
  const Kernel kernel = cl.kernel(R"(
    kernel void k(global int8* out, uint count) {
      if (get_global_id(0) != 13 || get_global_id(1) != 25 || get_global_id(2) != 34) return;
      for (uint d = 0; d < count; ++d) {
        out[d] = (int8)(get_global_id(d), get_local_id(d), get_group_id(d), get_global_offset(d),
                        get_global_size(d), get_local_size(d), get_num_groups(d), get_work_dim());
      }
    })",
                                  "k");
  set_arguments(kernel, out, 5U);
  const std::array<size_t, 3> offset{10, 20, 30}, global{4, 9, 8}, local{2, 3, 4};
  check(clEnqueueNDRangeKernel(cl.queue(), kernel, 3, offset.data(), global.data(), local.data(), 0,
                               nullptr, nullptr));
  using Row = std::array<int, 8>;
  const Row beyond{0, 0, 0, 0, 1, 1, 1, 3};
  EXPECT_THAT(cl.read<Row>(out),
              ElementsAre(Row{13, 1, 1, 10, 4, 2, 2, 3}, Row{25, 2, 1, 20, 9, 3, 3, 3},
                          Row{34, 0, 1, 30, 8, 4, 2, 3}, beyond, beyond));
}

TEST(Arguments, OfEverySizeArriveWhole) {
  EXPECT_THAT(run(Session(), R"(
    typedef struct { short only; } One;
    kernel void k(global int* out, char a, char3 b, long c, ushort d, short8 e, One f, float3 g) {
      vstore8((int8)(a, b.z, c >> 32, d, e.s1, e.s7, f.only, (int)g.z), 0, out);
    })",
                  8, 1, cl_char{-1}, cl_char3{{1, 2, -3}}, cl_long{5} << 32, cl_ushort{65535},
                  cl_short8{{0, -6, 0, 0, 0, 0, 0, 7}}, cl_short{-8}, cl_float3{{0, 0, 9}}),
              ElementsAre(-1, -3, 5, 65535, -6, 7, -8, 9));
}

TEST(Arguments, ThatArePackedStructsCanBeIndexedAndChanged) {
  std::array<u8, 7 * 9> bytes{};
  std::iota(bytes.begin(), bytes.end(), 1);
  const std::string types = R"(
    typedef struct __attribute__((packed)) { uchar a; int b; short c; } Item;
    typedef struct { Item items[9]; } Items;)";
  const auto sum = [&](int i) {
    const u8* p = &bytes.at(7 * i);
    return p[0] + (p[1] | p[2] << 8 | p[3] << 16 | p[4] << 24) + (p[5] | p[6] << 8);
  };
  EXPECT_EQ(run(Session(), types + R"(
    kernel void k(global int* out, Items s) {
      const Item item = s.items[get_local_id(0)];
      out[get_local_id(0)] = item.a + item.b + item.c;
    })",
                9, 9, bytes),
            each_of(9, sum));
  EXPECT_EQ(run(Session(), types + R"(
    kernel void k(global int* out, Items s) {
      const size_t i = get_local_id(0);
      s.items[8 - i].b += 100;
      out[i] = s.items[i].a + s.items[i].b + s.items[i].c;
    })",
                9, 9, bytes),
            each_of(9, [&](int i) { return sum(i) + (i == 4 ? 100 : 0); }));
}

TEST(Constants, MayPointToEachOtherAndShareAPointerWithAnArgument) {
  const Session cl;
  EXPECT_THAT(run(cl, R"(
    constant int odd[] = {1, 3, 5}, even[] = {2, 4, 6};
    constant struct { char tag; constant int* row; } rows[] = {{0, odd}, {1, even + 1}, {2, 0}};
    constant char* constant words[] = {"ab", "cd", "ef"};
    kernel void k(global int* out, constant int* given) {
      const size_t i = get_local_id(0);
      constant int* row = rows[i].row ? rows[i].row : given;
      out[i] = row[1] * 1000 + words[i][1];
    })",
                  3, 3, cl.buffer(std::vector{8, 9})),
              ElementsAre(3000 + 'b', 6000 + 'd', 9000 + 'f'));
}

TEST(NullPointers, DifferFromTheFirstLocalAndPrivateAddress) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out, int yes) {
      local int shared[2];
      int own[2] = {0, 0};
      local int* volatile a = yes ? shared : 0;
      local int* volatile b = yes ? 0 : shared;
      int* volatile c = yes ? own : 0;
      int* volatile d = yes ? 0 : own;
      vstore4((int4)(a != 0, b != 0, c != 0, d != 0), 0, out);
    })",
                  4, 1, 1),
              ElementsAre(1, 0, 1, 0));
}

TEST(NullPointers, FillStructsThatAreZeroed) {
  EXPECT_THAT(run(Session(), R"(
    typedef struct { local int* shared; int* own; int number; } Pointers;
    kernel void k(global int* out, int i) {
      int own = 7;
      Pointers all[9] = {{0, &own, 1}, {0}};
      vstore4((int4)(*all[i].own, !all[i + 1].shared, !all[i + 8].own, all[i + 1].number), 0, out);
    })",
                  4, 1, 0),
              ElementsAre(7, 1, 1, 0));
}

TEST(NullPointers, AreZeroBytesInEveryAddressSpace) {
  EXPECT_THAT(run(Session(), R"(
    typedef struct { int* own; local int* shared; global int* buffer; constant int* table; } Pointers;
    kernel void k(global int* out, int size) {
      Pointers cleared, nulls = {0, 0, 0, 0};
      for (int i = 0; i < size; ++i) {
        ((uchar*)&cleared)[i] = 0;
        out[4] |= ((uchar*)&nulls)[i];
      }
      vstore4((int4)(!cleared.own, !cleared.shared, !cleared.buffer, !cleared.table), 0, out);
    })",
                  5, 1, 16),
              ElementsAre(1, 1, 1, 1, 0));
}

// The object then starts at address 0.
TEST(NullPointers, DifferFromAnObjectThatFillsLocalMemory) {
  const Session cl;
  const size_t bytes = query<cl_ulong>(clGetDeviceInfo, cl.device(), CL_DEVICE_LOCAL_MEM_SIZE);
  const std::string body = R"(
      local int* links[2] = {0, all};
      all[0] = 5;
      all[last] = 6;
      local int* p = links[out[0] + 1];
      atomic_add(p, 10);
      vstore4((int4)(p != 0, (size_t)all != 0, *p, *(local int*)((size_t)p + 4 * last)), 0, out);
    })";
  const int last = static_cast<int>(bytes / 4) - 1;
  EXPECT_THAT(run(cl, "kernel void k(global int* out, int last, local int* all) {" + body, 4, 1,
                  last, LocalBytes{bytes}),
              ElementsAre(1, 1, 15, 6));
  EXPECT_THAT(run(cl,
                  "kernel void k(global int* out, int last) { local int all[" +
                      std::to_string(last + 1) + "];" + body,
                  4, 1, last),
              ElementsAre(1, 1, 15, 6));
}

TEST(Unions, KeepBytesThatArePaddingInAnotherMember) {
  EXPECT_THAT(run(Session(), R"(
    typedef union { struct { char tag; int a, b; } padded; int words[3]; } Record;
    typedef union { int3 three; int four[4]; } Row;
    Record doubled(Record r) { r.words[0] *= 2; return r; }
    Row raised(Row r) { r.four[3] += 1; return r; }
    kernel void k(global int* out, Record record, Row row) {
      vstore4((int4)(record.words[0], doubled(record).words[0], row.four[3], raised(row).four[3]), 0, out);
    })",
                  4, 1, std::array{0x12345678, 1, 2}, cl_int4{{1, 2, 3, 4}}),
              ElementsAre(0x12345678, 0x2468ACF0, 4, 5));
}

TEST(Unions, MayHaveAMemberThatStartsInsideAVectorOfThree) {
  EXPECT_THAT(run(Session(), R"(
    typedef struct __attribute__((packed)) { long number; uchar tag; } Item;
    typedef union { float3 floats; short3 shorts; int words[2]; Item items[3]; } Mixed;
    long number_of(Item item) { return item.number; }
    Mixed changed(Mixed m, int word) { m.words[1] = word; return m; }
    kernel void k(global int* out, Mixed given, int word) {
      const Mixed m = changed(given, word);
      vstore4((int4)(as_int(m.floats.y), m.shorts.z, number_of(m.items[0]) >> 32, number_of(m.items[1])), 0, out);
    })",
                  4, 1, std::array{1, 2, 0x33221100, 0x44, 5, 6, 7, 8}, 9),
              ElementsAre(9, 9, 9, 0x44332211));
}

TEST(VectorsOfThreeWords, AreStoredWithoutAFourth) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out) {
      out[3] = 9;
      *(global int3*)out = (int3)(1, 2, 3);
    })",
                  4, 1),
              ElementsAre(1, 2, 3, 9));
}

TEST(Loops, MayHaveABranchToTwoOfTheirEntries) {
  const auto steps = [](int i) {
    int count = 0;
    for (int n = i + 2; n != 1; ++count) n = n % 2 != 0 ? 3 * n + 1 : n / 2;
    return count;
  };
  for (const char* entry : {"if (n & 1) goto odd; goto even;",
                            "switch (n & 1) { case 0: goto even; default: goto odd; }"}) {
    EXPECT_EQ(run(Session(),
                  std::string(R"(
      kernel void k(global int* out) {
        int n = get_local_id(0) + 2, count = 0;)") +
                      entry + R"(
      odd:
        n = 3 * n + 1;
        ++count;
      even:
        n /= 2;
        ++count;
        if (n == 1) goto done;
        if (n & 1) goto odd;
        goto even;
      done:
        out[get_local_id(0)] = count;
      })",
                  64, 64),
              each_of(64, steps))
        << entry;
  }
}

TEST(LaterVersionsFunctions, ThatTheProgramDefinesMayHaveSideEffects) {
  EXPECT_THAT(run(Session(), R"(
    int popcount(int address) { return ++*(global int*)address; }
    kernel void k(global int* out) {
      popcount((int)out);
      popcount((int)out);
    })",
                  1, 1),
              ElementsAre(2));
}

TEST(Shuffles, UseOnlyTheLowBitsOfTheirMask) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out, uint4 mask) {
      vstore4(shuffle((int2)(10, 11), mask), 0, out);
      vstore4(convert_int4(shuffle2((char4)(0, 1, 2, 3), (char4)(4, 5, 6, 7), convert_uchar4(mask))), 1, out);
    })",
                  8, 1, cl_uint4{{1, 6, 11, 0xFFFFFFFC}}),
              ElementsAre(11, 10, 11, 10, 1, 6, 3, 4));
}

TEST(Pointers, MayStepBelowTheStartOfTheirArray) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out, int last, int step) {
      local int shared[200];
      int own[200];
      for (int i = 0; i < 200; ++i) shared[i] = own[i] = i;
      for (local int* p = shared + last; p >= shared; p -= step) out[0] += *p;
      for (int* p = own + last; p >= own; p -= step) out[1] += *p;
      for (global int* p = out + 2; p >= out; p -= step << 20) *p += 1;
    })",
                  3, 1, 150, 120),
              ElementsAre(180, 180, 1));
}

TEST(PrivateArrays, OfBytesCanBeReadAsWords) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out, int one) {
      uchar a[301], b[302];
      for (int i = 0; i < 300; ++i) a[i] = b[i] = i;
      out[0] = ((int*)(one ? a : b))[one];
      out[1] = ((int4*)(one ? b : a))[one].y;
    })",
                  2, 1, 1),
              ElementsAre(0x07060504, 0x17161514));
}

TEST(PrivateArrays, Of16KiBServeTheLargestGroup) {
  EXPECT_EQ(run(Session(), R"(
    kernel void k(global int* out, int step) {
      const int id = get_local_id(0);
      uchar bytes[16384];
      for (int i = 16383; i >= 0; i -= step) bytes[i] = id + i;
      out[id] = bytes[16383 - id % 16 * step];
    })",
                256, 256, 1025),
            each_of(256, [](int id) { return (id + 16383 - id % 16 * 1025) % 256; }));
}

TEST(Kernels, MayCallKernels) {
  EXPECT_THAT(run(Session(), R"(
    typedef struct { int a, b; } Pair;
    kernel void inner(global int* out, Pair pair) { out[0] = ++pair.a * pair.b; }
    kernel void k(global int* out, Pair pair) { inner(out, pair); inner(out + 1, pair); }
    )",
                  2, 1, std::array{2, 5}),
              ElementsAre(15, 15));
}

TEST(Barriers, ShowOthersStoresThroughRestrictPointers) {
  EXPECT_EQ(run(Session(), R"(
    kernel void k(global int* restrict out, local int* restrict given) {
      local int own[128];
      const int i = get_local_id(0), before = out[i];
      own[i] = given[i] = 0;
      barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
      out[127 - i] = i;
      own[127 - i] = 1000 * i;
      given[127 - i] = 1000000 * i;
      barrier(CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE);
      out[i] += before + own[i] + given[i];
    })",
                128, 128, LocalBytes{512}),
            each_of(128, [](int i) { return 1001001 * (127 - i); }));
}

TEST(Barriers, OnLocalMemoryAlsoPutStoresBeforeAtomics) {
  EXPECT_EQ(run(Session(), R"(
    kernel void k(global int* out) {
      const int i = get_local_id(0);
      out[i] = 5;
      barrier(CLK_LOCAL_MEM_FENCE);
      atomic_add(out + 255 - i, i);
    })",
                256, 256),
            each_of(256, [](int i) { return 260 - i; }));
}

TEST(Locks, AreReleasedWhileTheRestOfTheWavefrontWaits) {
  EXPECT_THAT(run(Session(), R"(
    bool take(global int* lock) { return atomic_cmpxchg(lock, 0, 1) == 0; }
    kernel void k(global int* out) {
      for (bool done = false; !done;) {
        if (take(out)) {
          out[1] += 1;
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          atomic_xchg(out, 0);
          done = true;
        }
      }
      int was_taken;
      do {
        was_taken = atomic_xchg(out + 2, 1);
        if (!was_taken) {
          out[3] += 2;
          mem_fence(CLK_GLOBAL_MEM_FENCE);
          atomic_dec(out + 2);
        }
      } while (was_taken);
    })",
                  4, 16),
              ElementsAre(0, 16, 0, 32));
}

TEST(VolatileLocalMemory, LetsOneWavefrontReduceWithoutBarriers) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out) {
      local volatile int sums[16];
      const int i = get_local_id(0);
      sums[i] = i;
      if (i < 8) {
        sums[i] += sums[i + 8];
        sums[i] += sums[i + 4];
        sums[i] += sums[i + 2];
        sums[i] += sums[i + 1];
      }
      if (i == 0) *out = sums[0];
    })",
                  1, 16),
              ElementsAre(120));
}

TEST(AsyncCopies, AreWholeOnceWaitedFor) {
  const Session cl;
  EXPECT_EQ(run(cl, R"(
    kernel void k(global int* out, global const int* in) {
      local int copy[300] __attribute__((aligned(16)));
      event_t event = async_work_group_strided_copy(copy, in, 300, 2, 0);
      wait_group_events(1, &event);
      event = async_work_group_copy((global int3*)out, (local int3*)(copy + 4), 74, 0);
      wait_group_events(1, &event);
    })",
                296, 128, cl.buffer(each_of(600, std::negate()))),
            each_of(296, [](int i) { return -2 * (i + 4); }));
}

TEST(Atomics, CountPastAnyBoundAndCompareWithTheRightSign) {
  EXPECT_THAT(run(Session(), R"(
    kernel void k(global int* out) {
      const int i = get_local_id(0);
      atomic_inc(out);
      atom_dec(out + 1);
      atomic_min(out + 2, 5 - i);
      atomic_max((global uint*)out + 3, 5 - i);
      if (atomic_cmpxchg(out + 4, 0, 42) == 0) atomic_add(out + 5, 1);
    })",
                  6, 100),
              ElementsAre(100, -100, -94, -1, 42, 1));
}

}  // namespace
}  // namespace r600cl::test
