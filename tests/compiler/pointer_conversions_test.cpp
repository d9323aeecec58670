// Which implicit conversions of pointers are forgiven, and which would change an access.
#include "tests/compiler/builds.h"

namespace r600cl::compiler {
namespace {

std::string source_with(std::string_view statement) {
  return fmt::format(R"(
    __attribute__((overloadable)) void clear(global int* p) {{ *p = 0; }}
    void clear_word(global int* p) {{ *p = 0; }}
    kernel void k(global int* i, global uint* u, global long* l, global short* s, global float* f,
                  global float4* f4, global int4* i4, global uchar* bytes, local ulong* shared) {{
      {};
    }})",
                     statement);
}

TEST(PointerConversions, ThatChangeAnAccessAreErrorsThatSayWhy) {
  const std::map<std::string, std::string> causes{
      {"atom_add(l, 1)", "'long' (64 bits), and would access it as 'int' (32 bits)"},
      {"atom_add(l, 1L)", "no 64-bit atomics"},
      {"atom_inc(shared)", "no 64-bit atomics"},
      {"atomic_cmpxchg(shared, 0u, 1u)", "(64 bits)"},
      {"atomic_xchg(l, 1.0f)", "as 'float'"},
      {"atomic_or(s, 1)", "(16 bits)"},
      {"atomic_add(i4, 1)", "(128 bits)"},
      {"atomic_add(f, 1)", "'float' (32 bits), and would access it as 'int'"},
      {"atomic_min((const global uint*)u, 1)", "as 'int'"},
      {"vstore4(*f4, 0, i)", "as 'float'"},
      {"vstore4(*i4, 0, bytes)", "(8 bits)"},
      {"vstore_half(1.0f, 0, f)", "as 'half' (16 bits)"},
      {"*f = vload_half(0, i)", "as 'half' (16 bits)"},
      {"*f = frexp(*f, l)", "(64 bits)"},
      {"*f = sincos(*f, i)", "as 'float'"},
      {"*f4 = fract(*f4, f)", "(128 bits)"},
      {"clear(l)", "'clear' has no form"},
      {"int* p = (size_t)i + 4; *p = 0", "another address space"},
      {"size_t a; a = (size_t)i; int* p = a; *p = 0", "cast it if it is"},
      {"local int* p = (size_t)i & ~3; *p = 0", "cast it if it is"},
      {"uint address = i; local int* p = address; *p = 0", "another address space"},
      {"ushort address = i; *(global int*)address = 0", "too narrow"},
      {"local int* p = i", "changes address space"},
  };
  for (const auto& [statement, cause] : causes) {
    EXPECT_THAT(failure_of(source_with(statement), "-w"), HasSubstr(cause)) << statement;
  }
}

TEST(PointerConversions, ThatAreHarmlessOnlyWarn) {
  for (const char* statement : {
           "*f = vload_half(0, s)",
           "vstore_half4(*f4, 0, s)",
           "vstore4(*f4, 1, f4)",
           "float own[4]; vstore4(*f4, 0, &own); *f = own[*i]",
           "*f = frexp(*f, u)",
           "atomic_add((const global uint*)u, 1)",
           "event_t events[2]; wait_group_events(2, &events)",
           "clear(u)",
           "clear_word(bytes)",
           "global uint2* p = i; p->x = 1",
           "uint address = i; global int* p = address + 4; *p = 0",
           "local int* p = (size_t)shared + ((size_t)u - (size_t)i); *p = 0",
       }) {
    const BuildResult result = build(source_with(statement), "", kChip);
    EXPECT_TRUE(result.ok()) << result.log;
    EXPECT_THAT(result.log, HasSubstr("warning: ")) << statement;
  }
}

TEST(PointerConversions, DoNotKeepAStoredBinaryFromBeingRebuilt) {
  Request request = request_for(source_with("vstore4(*f4, 0, i)"));
  request.directory.reset();
  const Reply reply = Worker(worker_path()).build(request, {});
  EXPECT_EQ(reply.kind, Reply::Kind::Built) << reply.log;
}

}  // namespace
}  // namespace r600cl::compiler
