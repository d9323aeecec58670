// Structs copied between address spaces, which Mesa miscompiled in silence (freedesktop.org bug
// 64600).
#include <fmt/format.h>
#include <gtest/gtest.h>

#include "tests/end_to_end/programs/expectations.h"

namespace r600cl::test {
namespace {

constexpr size_t kItems = 32;

struct Shape {
  const char* name;
  const char* declaration;
  std::string_view layout;  // a character for each byte: '.' is padding, which a copy may leave out
};

// A record goes from `in` into space FROM, is copied to space TO, and goes on to `out`. Each step
// changes hands or indexes at run time, so that the compiler cannot join them into one copy.
constexpr const char* kSource = R"(
    Record passed(Record record) { return record; }

    #define GLOBAL(name) global Record* name = name##_buffer + id
    #define CONSTANT(name) constant Record* name = constants + id
    #define LOCAL(name) local Record name##_array[32]; local Record* name = name##_array + id
    #define PRIVATE(name) Record name##_array[2]; Record* name = name##_array + (id & zero)
    #define LOAD *from = in[id]

    #define COPY(FROM, TO, FILL)                                                                \
      kernel void FROM##_to_##TO(global Record* out, global const Record* in,                   \
                                 constant Record* constants, global Record* from_buffer,        \
                                 global Record* to_buffer, int zero) {                          \
        int id = get_global_id(0);                                                              \
        FROM(from);                                                                             \
        TO(to);                                                                                 \
        FILL;                                                                                   \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                    \
        if (id & 1) *to = from[zero]; else *to = passed(from[zero]);                            \
        barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                    \
        out[id] = to[zero];                                                                     \
      }
    )";

class StructCopies : public testing::TestWithParam<Shape> {
 protected:
  bool copies_rightly(const std::string& from, const std::string& to) const {
    const Shape& shape = GetParam();
    std::string source = fmt::format("typedef {} Record;\n{}", shape.declaration, kSource);
    source += fmt::format("COPY({}, {}, {})", from, to, from == "CONSTANT" ? "" : "LOAD");

    const size_t size = kItems * shape.layout.size();
    const Buffer in = cl.buffer(size, scrambled_words(size).data()), out = cl.buffer(size);
    cl.launch(cl.kernel(source, (from + "_to_" + to).c_str()), {kItems}, {kItems}, out, in, in,
              cl.buffer(size), cl.buffer(size), 0);
    const std::vector<u8> expected = cl.read<u8>(in), actual = cl.read<u8>(out);
    for (size_t i = 0; i < size; ++i) {
      if (shape.layout[i % shape.layout.size()] != '.' && actual[i] != expected[i]) return false;
    }
    return true;
  }

  Session cl;
};

TEST_P(StructCopies, AreRightBetweenEveryPairOfSpaces) {
  for (const std::string from : {"GLOBAL", "CONSTANT", "LOCAL", "PRIVATE"}) {
    for (const std::string to : {"GLOBAL", "LOCAL", "PRIVATE"}) {
      EXPECT_TRUE(copies_rightly(from, to)) << from << " to " << to;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(
    OwnBackEnd, StructCopies,
    testing::Values(
        Shape{"padded", "struct { char a; int b; short c; long d; }", "a...bbbbcc......dddddddd"},
        Shape{"packed", "struct __attribute__((packed)) { char a; int b; short c; }", "abbbbcc"},
        Shape{"nested", "struct { short a; struct { uchar b[3]; float2 c; } in; char d; }",
              "aa......bbb.....ccccccccd......."}),
    [](const auto& test) { return test.param.name; });

TEST(StructReads, AgreeInAllFiveWays) {
  const Session cl;
  const char* source = R"(
      typedef struct { int first, second; } Pair;
      int first_of(Pair pair) { return pair.first; }
      kernel void test(global int* out, global const Pair* in) {
        Pair by_field, assigned;
        by_field.first = in[0].first;
        by_field.second = in[0].second;
        assigned = in[1];
        Pair initialised = in[3];
        out[0] = by_field.first;
        out[1] = assigned.first;
        out[2] = first_of(in[2]);
        out[3] = initialised.first;
        out[4] = in[4].first;
      })";
  const Buffer out = cl.buffer(5 * sizeof(i32));
  cl.launch(cl.kernel(source, "test"), {1}, {1}, out,
            cl.buffer(std::vector{42, 0, 43, 0, 44, 0, 45, 0, 46, 0}));
  EXPECT_EQ(cl.read<i32>(out), (std::vector{42, 43, 44, 45, 46}));
}

}  // namespace
}  // namespace r600cl::test
