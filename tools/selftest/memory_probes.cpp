// Whether the memory system needs the care that the compiler takes. Each probe takes some away.
#include <fmt/format.h>

#include "compiler/abi/abi.h"
#include "tools/selftest/edited_code.h"
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

// Applies `change` to the program's first instruction of that kind which it accepts.
template <class Instruction>
Edit change_first(std::function<bool(Instruction&)> change) {
  return [change = std::move(change)](hw::Program& program) {
    for (hw::CfInstruction& any : program.cf) {
      auto* instruction = std::get_if<Instruction>(&any);
      if (instruction != nullptr && change(*instruction)) return;
    }
  };
}

Edit change_first_fetch(std::function<void(hw::VertexFetch&)> change) {
  return change_first<hw::FetchClause>([change = std::move(change)](hw::FetchClause& clause) {
    change(std::get<hw::VertexFetch>(clause.fetches.front()));
    return true;
  });
}

// For races, which some work-items may win and others lose. The unedited kernel must be right.
std::string holds(cl_device_id device, std::string_view body, const Edit& edit,
                  const WordAt& expected) {
  constexpr u32 kLaunches = 20;
  computes(std::string(body), expected)(device);
  const Session cl(device);
  const Kernel kernel = edited_kernel(cl, body, edit);
  for (u32 launch = 0; launch < kLaunches; ++launch) {
    if (results_of(cl, kernel) != words_of(expected)) return "no";
  }
  return fmt::format("yes, in {} launches", kLaunches);
}

std::string store_order(cl_device_id device) {
  const Edit without_wait = change_first<hw::Control>([](hw::Control& control) {
    if (control.op != hw::CfOp::WaitAck) return false;
    control.op = hw::CfOp::Nop;
    return true;
  });
  return holds(device, "out[id] = id; out[id ^ (n - 7)] = ~id;", without_wait,
               [](u32 id) { return ~id; });
}

std::string mixed_reads(cl_device_id device) {
  const char* body = R"(out[id] += id;
                        barrier(CLK_GLOBAL_MEM_FENCE);
                        uint x = out[id ^ 1];
                        barrier(CLK_GLOBAL_MEM_FENCE);
                        out[id] = x;)";
  const Edit cached =
      change_first_fetch([](hw::VertexFetch& fetch) { fetch.resource = compiler::kSlabResource; });
  return holds(device, body, cached, [](u32 id) { return id ^ 1; });
}

std::string mixed_paths(cl_device_id device) {
  const Edit complete = change_first<hw::RatWrite>([](hw::RatWrite& write) {
    write.path = hw::CfOp::MemRat;
    write.op = hw::RatOp::StoreTyped;
    return true;
  });
  return holds(device, "if (id & 1) { out[id] = id; out[id ^ (n - 6)] = id - 1; }", complete,
               std::identity());
}

// The slab is new and small, so an index that far back makes the base negative.
std::string address_wrap(cl_device_id device) {
  constexpr u32 kBack = 8192;
  const Session cl(device);
  const Edit forwards =
      change_first_fetch([](hw::VertexFetch& fetch) { fetch.offset += kBack * sizeof(u32); });
  const Kernel kernel = edited_kernel(cl, "out[id] = ~in[id - n];", forwards);
  return identify(results_of(cl, kernel, words_of(input), kBack),
                  {{"yes", [](u32 id) { return ~input(id); }}, {"no", [](u32) { return ~0U; }}});
}

}  // namespace

Steps memory_probes() {
  return {
      {"store-order", Probe{store_order},
       "Do a work-item's stores to one address keep their order without a wait?"},
      {"mixed-reads", Probe{mixed_reads, "mixed-reads"},
       "Does an uncached read pass over a line that a cached one left?"},
      {"mixed-paths", Probe{mixed_paths, "mixed-rat-paths"},
       "Can the two store paths write neighbouring dwords?"},
      {"address-wrap", Probe{address_wrap, "out-of-range"},
       "Do a fetch's base and offset wrap round at 32 bits?"},
  };
}

}  // namespace r600cl::tool
