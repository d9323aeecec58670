// The passes on our own IR, and their order.
#pragma once

#include <functional>
#include <span>
#include <string_view>

#include "compiler/backend/ir/function.h"
#include "compiler/backend/options.h"

namespace r600cl::backend {

// What a pass may know besides the function.
struct PassContext {
  const hw::Chip& chip;
  u32 stack_size = 0;          // the most that a wavefront may have
  bool disjoint = false;       // no buffer argument that is written overlaps another
  u32 control = 0;             // the dword at which the compiler::DispatchControl lies
  bool is_shared = false;      // by all variants
  size_t max_unrolled = 1024;  // the instructions that unroll_fully may make of a loop
};

struct Pass {
  std::string_view name;
  void (*run)(ir::Function&, PassContext&);
  bool optional = false;  // the code is right without it
};

// The pipeline runs nothing else, and the tests demand that each one changes a random function.
std::span<const Pass> all_passes();
// Throws InternalError if there is none.
const Pass& pass_named(std::string_view name);

// Sees the function after each pass.
using Observer = std::function<void(const Pass&, const ir::Function&)>;

// These validate the function (see Controls), and throw InternalError with the pass's name.

// What all of a kernel's variants share.
void prepare(ir::Function& function, const Options& options, const Observer& observer = {});

// Says which launches a variant serves, and so what its passes may rely on.
struct VariantKey {
  std::string_view name;  // for headings
  bool disjoint = false;  // no buffer argument that is written overlaps another
  std::vector<compiler::ParameterAssumption> assumptions{};
};

// For tuning, before `optimise`: makes use of the literals that have replaced arguments.
void exploit_constants(ir::Function& function, const Options& options, const VariantKey& key,
                       size_t max_unrolled, const Observer& observer = {});

// After a step that is no pass: lists and validates its result, and simplifies it.
void tidy_up(ir::Function& function, const Options& options, const VariantKey& key,
             std::string_view step);

// Specialises a prepared function for the key, and optimises it.
void optimise(ir::Function& function, const Options& options, const VariantKey& key,
              const Observer& observer = {});

// May come next, for code that will not be preemptible and has the registers to spare.
void use_indexed_registers(ir::Function& function, const Options& options, const VariantKey& key,
                           const Observer& observer = {});

// From there to ir::Level::Hardware.
void lower(ir::Function& function, const Options& options, const VariantKey& key,
           const Observer& observer = {});

// The last step, which makes either of the two kinds of code that cannot hang the GPU.
void finish(ir::Function& function, const Options& options, const VariantKey& key, bool preemptible,
            const Observer& observer = {});

}  // namespace r600cl::backend
