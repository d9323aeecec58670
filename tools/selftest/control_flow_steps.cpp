// Branches, loops and the stack.
#include <fmt/format.h>

#include "tools/selftest/edited_code.h"
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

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

// However often the compiler repeats the body, the loop has more than 4095 iterations.
u32 long_loop(u32 id) {
  for (u32 i = 0; i < 70000; ++i) id = (id ^ id >> 3) + i;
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

// A JUMP that lands on the POP of the if around its own is made to pop both.
void merge_pops(hw::Program& program) {
  const auto control_at = [&](u32 address, hw::CfOp op) {
    auto* control = std::get_if<hw::Control>(&program.cf.at(address));
    return control != nullptr && control->op == op && control->pop_count == 1 ? control : nullptr;
  };
  for (u32 address = 0; address < program.cf.size(); ++address) {
    hw::Control* jump = control_at(address, hw::CfOp::Jump);
    if (jump == nullptr || control_at(jump->address, hw::CfOp::Pop) == nullptr) continue;
    ++jump->address;
    ++jump->pop_count;
  }
}

std::string merged_pops(cl_device_id device) {
  const Session cl(device);
  const char* body = R"(if (id & 1) { atomic_inc(out + id); if (id & 64) atomic_inc(out + id); }
                        atomic_add(out + id, 4);)";
  const Words expected = words_of([](u32 id) { return 4 + (id & 1) * (1 + (id >> 6 & 1)); });
  return results_of(cl, edited_kernel(cl, body, merge_pops)) == expected ? "yes" : "no";
}

}  // namespace

Steps control_flow_steps() {
  return {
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
           "uint x = id; for (uint i = 0; i < n * 10000; i++) x = (x ^ x >> 3) + i; out[id] = x;",
           long_loop),
       "Does a loop go on past 4095 trips?"},
      {"deep-nesting", computes(nested_branches(), branches_taken, 256),
       "Are the stack's size and the errata of ALU_PUSH_BEFORE reckoned rightly?", true},
      {"merged-pops", Probe{merged_pops, "merged-pops"}, "Can one JUMP pop two levels?", true},
  };
}

}  // namespace r600cl::tool
