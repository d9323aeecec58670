#include "tools/selftest/steps.h"

#include <bit>
#include <cmath>

#include <fmt/format.h>

namespace r600cl::tool {
namespace {

using namespace opencl;
using Words = std::vector<u32>;

constexpr u32 kItems = 512;
constexpr u32 kGroup = 64;

u32 input(u32 index) { return (index + 1) * 2654435761U; }

Words words_of(const std::function<u32(u32)>& word, u32 count = kItems) {
  Words words(count);
  for (u32 i = 0; i < count; ++i) words[i] = word(i);
  return words;
}

void compare(const Words& actual, const Words& expected) {
  const auto [found, wanted] = std::ranges::mismatch(actual, expected);
  if (found == actual.end()) return;
  size_t wrong = 0;
  for (size_t i = 0; i < actual.size(); ++i) wrong += actual[i] != expected[i] ? 1 : 0;
  throw std::runtime_error(fmt::format("{} of {} words are wrong; word {} is {:08x}, not {:08x}",
                                       wrong, actual.size(), found - actual.begin(), *found,
                                       *wanted));
}

Kernel kernel_of(const Session& cl, std::string_view body) {
  return cl.kernel(
      fmt::format(R"(kernel void step(global uint* out, global const uint* in, uint n) {{
                                    const uint id = get_global_id(0), lane = get_local_id(0);
                                    {}
                                  }})",
                  body),
      "step");
}

// A kernel with this body, given input() in `in` and 7 in `n`, leaves expected(id) in out[id].
auto computes(std::string body, std::function<u32(u32)> expected, u32 group = kGroup) {
  return [body = std::move(body), expected = std::move(expected), group](cl_device_id device) {
    const Session cl(device);
    const Buffer out = cl.buffer(Words(kItems));
    cl.launch(kernel_of(cl, body), {kItems}, {group}, out, cl.buffer(words_of(input)), 7U);
    compare(cl.read<u32>(out), words_of(expected));
  };
}

void fence(cl_device_id device) {
  const Session cl(device);
  const Buffer buffer = cl.buffer(sizeof(u32));
  const u32 value = 0x600C1;
  check(clEnqueueFillBuffer(cl.queue(), buffer, &value, sizeof value, 0, sizeof value, 0, nullptr,
                            nullptr));
  cl.finish();
}

void copy(cl_device_id device) {
  const Session cl(device);
  const Words source = words_of(input, 1 << 20);
  Words expected(source.size());
  const Buffer target = cl.buffer(expected);
  const size_t bytes = source.size() * sizeof(u32) - 9;
  check(
      clEnqueueCopyBuffer(cl.queue(), cl.buffer(source), target, 1, 6, bytes, 0, nullptr, nullptr));
  std::copy_n(reinterpret_cast<const u8*>(source.data()) + 1, bytes,
              reinterpret_cast<u8*>(expected.data()) + 6);
  compare(cl.read<u32>(target), expected);
}

void three_dimensions(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel = kernel_of(cl, R"(uint y = get_global_id(1), z = get_global_id(2);
                                         out[id + 8 * y + 64 * z] = id | y << 8 | z << 16;)");
  cl.launch(kernel, {8, 8, 8}, {4, 2, 4}, out, out, 0U);
  compare(cl.read<u32>(out),
          words_of([](u32 i) { return i % 8 | (i / 8 % 8) << 8 | (i / 64) << 16; }));
}

void chained_launches(cl_device_id device) {
  const Session cl(device, CL_QUEUE_PROFILING_ENABLE);
  const std::array buffers = {cl.buffer(words_of(input)), cl.buffer(Words(kItems))};
  const Kernel kernel = kernel_of(cl, "out[id] = in[id ^ 511] + n;");
  Event last;
  for (u32 launch = 0; launch < 100; ++launch) {
    set_arguments(kernel, buffers[1 - launch % 2], buffers[launch % 2], launch);
    last = cl.enqueue(kernel, {kItems}, {kGroup});
  }
  compare(cl.read<u32>(buffers[0]), words_of([](u32 id) { return input(id) + 4950; }));
  const auto time = [&](cl_profiling_info name) {
    return query<cl_ulong>(clGetEventProfilingInfo, last, name);
  };
  if (time(CL_PROFILING_COMMAND_END) < time(CL_PROFILING_COMMAND_START)) {
    throw std::runtime_error("the timestamps run backwards");
  }
}

// No state changes between these dispatches, so little is written between them.
void repeated_launches(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel = kernel_of(cl, "out[id] += id + n;");
  set_arguments(kernel, out, out, 7U);
  for (u32 launch = 0; launch < 100; ++launch) cl.enqueue(kernel, {kItems}, {kGroup});
  compare(cl.read<u32>(out), words_of([](u32 id) { return 100 * (id + 7); }));
}

void vectors(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const Kernel kernel =
      kernel_of(cl, "((global uint4*)out)[id] = ((global uint4*)in)[id ^ n].wzyx;");
  cl.launch(kernel, {kItems / 4}, {kGroup}, out, cl.buffer(words_of(input)), 7U);
  compare(cl.read<u32>(out), words_of([](u32 i) { return input(i ^ 31); }));
}

// Enough wavefronts for every SIMD, and so for all their slots in the return buffer.
void full_chip(cl_device_id device) {
  constexpr u32 kTickets = 1 << 16;
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kTickets + 1));
  const Kernel kernel = kernel_of(cl, "out[id] = atomic_inc(out + n);");
  cl.launch(kernel, {kTickets}, {kGroup}, out, out, kTickets);
  Words tickets = cl.read<u32>(out);
  std::ranges::sort(tickets);
  compare(tickets, words_of(std::identity(), kTickets + 1));
}

// Words all over the buffer, up to its last: no witness shows so large a RAT at work.
void largest_buffer(cl_device_id device) {
  const Session cl(device);
  const auto bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
  const auto stride = static_cast<u32>(bytes / sizeof(u32) / kItems);
  const Buffer large = cl.buffer(bytes), out = cl.buffer(Words(kItems));
  cl.launch(kernel_of(cl, "out[id * n + n - 1] = in[id];"), {kItems}, {kGroup}, large,
            cl.buffer(words_of(input)), stride);
  cl.launch(kernel_of(cl, "out[id] = in[id * n + n - 1];"), {kItems}, {kGroup}, out, large, stride);
  compare(cl.read<u32>(out), words_of(input));
}

void images(cl_device_id device) {
  const Session cl(device);
  const cl_image_format format{CL_RGBA, CL_UNORM_INT8};
  const Buffer out = cl.image(format, 32, 16);
  const char* source = R"(
      constant sampler_t nearest = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
      kernel void step(write_only image2d_t out, read_only image2d_t in) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, p, read_imagef(in, nearest, p + (int2)(0, 1)).yzwx);
      })";
  cl.launch(cl.kernel(source, "step"), {32, 16}, {}, out,
            cl.image(format, 32, 16, words_of(input).data()));
  compare(cl.read_image<u32>(out),
          words_of([](u32 i) { return std::rotr(input(i < kItems - 32 ? i + 32 : i), 8); }));
}

void linear_filter(cl_device_id device) {
  const Session cl(device);
  const Buffer out = cl.buffer(Words(kItems));
  const char* source = R"(
      constant sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
      kernel void step(global uint* out, read_only image2d_t in) {
        uint id = get_global_id(0);
        out[id] = read_imagef(in, linear, (float2)(id + 0.75f, 0.5f)).x + 0.5f;
      })";
  const Words ramp = words_of([](u32 i) { return std::bit_cast<u32>(4.0F * i); }, kItems + 1);
  cl.launch(cl.kernel(source, "step"), {kItems}, {kGroup}, out,
            cl.image({CL_R, CL_FLOAT}, ramp.size(), 1, ramp.data()));
  compare(cl.read<u32>(out), words_of([](u32 id) { return 4 * id + 1; }));
}

void recovery_from_a_hang(cl_device_id device) {
  try {
    computes("while (in[0] != n) atomic_inc(out + id);", input)(device);
  } catch (const OpenClError& error) {
    if (error.code != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST) throw;
  }
  computes("out[id] = in[id];", input)(device);
}

u32 nested_loops(u32 id) {
  u32 x = input(id);
  for (u32 i = 0; i < (id & 7); ++i) {
    for (u32 j = 0; j < 7; ++j) {
      x = x * 5 + input(x & 255);
      if (x >> 29 == 0) break;
    }
  }
  return x;
}

u32 long_loop(u32 id) {
  for (u32 i = 0; i < 7000; ++i) id = (id ^ id >> 3) + i;
  return id;
}

constexpr u32 kNesting = 24;

std::string nested_branches() {
  std::string body;
  for (u32 bit = kNesting; bit-- > 0;) {
    body = fmt::format("if (x >> {} & 3) {{ atomic_inc(out + id); {} }}", bit, body);
  }
  return "uint x = in[id];" + body;
}

u32 branches_taken(u32 id) {
  u32 bit = 0;
  while (bit < kNesting && (input(id) >> bit & 3) != 0) ++bit;
  return bit;
}

}  // namespace

std::vector<Step> selftest_steps() {
  return {
      {"fence", fence},
      {"copy", copy},
      {"store", computes("out[id] = id;", [](u32 id) { return id; })},
      {"load", computes("out[id] = in[id ^ 1] + n;", [](u32 id) { return input(id ^ 1) + 7; })},
      {"dimensions", three_dimensions},
      {"launches", chained_launches},
      {"repeats", repeated_launches},
      {"integers",
       computes("out[id] = rotate(in[id], n) * in[0] + in[id] / (id + n);",
                [](u32 id) { return std::rotl(input(id), 7) * input(0) + input(id) / (id + 7); })},
      {"short-products", computes(R"(int x = (int)in[id] >> 12, y = (int)in[id ^ 1] >> 22;
                   out[id] = mul24(x, y) ^ mad24(x, (int)n, y) ^ mul24(in[id] >> 20, id);)",
                                  [](u32 id) {
                                    const i32 x = static_cast<i32>(input(id)) >> 12,
                                              y = static_cast<i32>(input(id ^ 1)) >> 22;
                                    return (x * y) ^ (x * 7 + y) ^ ((input(id) >> 20) * id);
                                  })},
      {"floats", computes("float x = id + n; out[id] = sqrt(x * x) + 6 * x / (2 * x) + 0.5f;",
                          [](u32 id) { return id + 10; })},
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
      {"vectors", vectors},
      {"constants",
       computes("constant uint table[4] = {11, 22, 33, 44}; out[id] = table[in[id] & 3];",
                [](u32 id) { return 11 * (input(id) % 4 + 1); })},
      {"branches",
       computes("if (id % 3) { if (in[id] & 8) out[id] = 1; } else atomic_or(out + id, 2);",
                [](u32 id) { return id % 3 != 0 ? input(id) >> 3 & 1 : 2; })},
      {"loops", computes(R"(uint x = in[id];
                            for (uint i = 0; i < (id & 7); i++)
                              for (uint j = 0; j < n; j++) {
                                x = x * 5 + in[x & 255];
                                if (x >> 29 == 0) break;
                              }
                            out[id] = x;)",
                         nested_loops)},
      {"long-loop",
       computes(
           "uint x = id; for (uint i = 0; i < n * 1000; i++) x = (x ^ x >> 3) + i; out[id] = x;",
           long_loop)},
      {"local-memory", computes(
                           R"(local uint shared[256];
                                   shared[lane] = in[id];
                                   barrier(CLK_LOCAL_MEM_FENCE);
                                   out[id] = shared[lane ^ 255];)",
                           [](u32 id) { return input(id ^ 255); }, 256)},
      {"local-bytes", computes(R"(local char bytes[64];
                                  local short shorts[64];
                                  bytes[lane] = shorts[lane] = in[id];
                                  barrier(CLK_LOCAL_MEM_FENCE);
                                  out[id] = bytes[lane ^ n] + shorts[lane ^ n];)",
                               [](u32 id) {
                                 return static_cast<i8>(input(id ^ 7)) +
                                        static_cast<i16>(input(id ^ 7));
                               })},
      {"local-atomics", computes(R"(local uint sum;
                                    if (lane == 0) sum = 0;
                                    barrier(CLK_LOCAL_MEM_FENCE);
                                    uint before = atomic_add(&sum, lane);
                                    barrier(CLK_LOCAL_MEM_FENCE);
                                    out[id] = sum + (before > sum);)",
                                 [](u32) { return kGroup * (kGroup - 1) / 2; })},
      {"own-stores",
       computes("out[id] = in[id]; barrier(CLK_GLOBAL_MEM_FENCE); uint x = out[id ^ n];"
                "barrier(CLK_GLOBAL_MEM_FENCE); out[id] = x;",
                [](u32 id) { return input(id ^ 7); })},
      {"global-atomics",
       computes("atomic_add(out + id, in[id]); atomic_add(out + id, atomic_xchg(out + id, n));",
                [](u32 id) { return input(id) + 7; })},
      // Reported not to work on PALM and SUMO.
      {"compare-and-swap", computes(R"(uint before = atomic_cmpxchg(out + id, id & 1, in[id]);
                   atomic_sub(out + id, before + n);)",
                                    [](u32 id) { return (id % 2 == 0 ? input(id) : 0) - 7; })},
      {"full-chip", full_chip},
      {"largest-buffer", largest_buffer},
      {"private-memory", computes(R"(uint array[512];
                                     for (uint i = 0; i < 512; i++) array[i] = in[i] + id;
                                     out[id] = array[in[id] >> 23];)",
                                  [](u32 id) { return input(input(id) >> 23) + id; })},
      {"images", images},
      {"linear-filter", linear_filter},
      {"deep-nesting", computes(nested_branches(), branches_taken, 256), true},
      {"hang-recovery", recovery_from_a_hang, true},
  };
}

}  // namespace r600cl::tool
