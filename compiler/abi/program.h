// A compiled program: what the compiler makes and the runtime launches.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/abi/checks.h"
#include "compiler/abi/source_lines.h"
#include "compiler/abi/time_bound.h"
#include "compiler/abi/uniforms.h"
#include "hardware/family.h"

namespace r600cl::compiler {

// Says what the runtime puts at Argument::offset in constant buffer 0.
enum class ArgumentKind : std::uint8_t {
  Value,         // the bytes given to clSetKernelArg: a scalar, a vector or a struct
  Global,        // the buffer's byte offset in the slab; 0 for NULL
  Constant,      // likewise
  Local,         // a byte address in the work-group's local memory, from place_local
  ReadImage2D,   // an ImageRecord; the image is also bound as the fetch resource `slot`
  ReadImage3D,   // likewise
  WriteImage2D,  // an ImageRecord and a packing; the image lies in the slab
  Sampler,       // its sampler_bits
  PrintfBuffer,  // like Global, but the last argument and not the program's own (printf.h)
  // The other images, which are passed as those above. Binaries store these numbers.
  WriteImage3D,
  ReadImage2DArray,
  WriteImage2DArray,
  ReadImage1D,
  WriteImage1D,
  ReadImage1DArray,
  WriteImage1DArray,
  ReadImage1DBuffer,
  WriteImage1DBuffer,
};

struct Argument {
  std::string name;
  ArgumentKind kind = ArgumentKind::Value;
  std::uint32_t offset = 0;     // in constant buffer 0; a multiple of 4
  std::uint32_t size = 0;       // bytes there; for a Value, the size that clSetKernelArg must give
  std::uint32_t alignment = 4;  // Local: what the address must be a multiple of
  std::uint32_t slot = 0;       // read images: the fetch resource
  bool written = false;         // the kernel may store to this buffer or image

  // As it is declared, for clGetKernelArgInfo.
  std::string type_name;
  std::string type_qualifiers;  // any of const, restrict and volatile, with spaces between
  std::string access;           // read_only, write_only or none

  [[nodiscard]] bool is_buffer() const {
    return kind == ArgumentKind::Global || kind == ArgumentKind::Constant ||
           kind == ArgumentKind::PrintfBuffer;
  }
  bool operator==(const Argument&) const = default;
};

// What to bind to one hardware sampler.
struct SamplerSlot {
  std::optional<std::uint32_t> argument;  // the index of a Sampler argument, or
  std::uint32_t bits = 0;                 // the sampler_bits of a constant in the source

  bool operator==(const SamplerSlot&) const = default;
};

// Instructions in the code, each counted once however often it runs.
struct StaticCounts {
  std::uint32_t alu_groups = 0;
  std::uint32_t alu_slots = 0;
  std::uint32_t fetches = 0;
  std::uint32_t fetch_clauses = 0;
  std::uint32_t control_flow = 0;

  bool operator==(const StaticCounts&) const = default;
};

// What a variant assumes of one dword of constant buffer 0, taken as unsigned: of a Value argument,
// or of a field of the LaunchHeader that all the dispatches of a launch share.
struct ParameterAssumption {
  std::uint32_t dword = 0;
  std::uint32_t min = 0;
  std::uint32_t max = UINT32_MAX;
  std::uint32_t alignment = 1;  // what it must be a multiple of

  [[nodiscard]] bool holds(std::span<const std::uint32_t> parameters) const {
    const std::uint32_t value = parameters[dword];
    return value >= min && value <= max && value % alignment == 0;
  }
  bool operator==(const ParameterAssumption&) const = default;
};

// One translation of a kernel to machine code. All the variants of a kernel take the same
// arguments and give the same results; they differ in which launches they can serve.
struct Variant {
  std::vector<std::uint32_t> code;  // to be placed at a multiple of 256 bytes
  std::uint32_t gprs = 0;           // NUM_GPRS
  std::uint32_t stack_size = 0;     // STACK_SIZE
  std::uint32_t max_work_group_size =
      0;                            // work-items that fit a SIMD with those registers and stack
  std::uint32_t spills = 0;         // dwords a work-item keeps in memory for want of registers
  std::uint32_t private_bytes = 0;  // a work-item's share of the private buffer, spills included
  // Right only when no written buffer argument overlaps another buffer argument.
  bool assumes_disjoint_buffers = false;
  bool uses_uncached_view = false;  // reads kUncachedSlabResource
  bool uses_return_buffer = false;  // has global atomics whose result is used
  StaticCounts counts;
  std::vector<ParameterAssumption> assumptions;  // right only when they all hold

  // Of a wavefront; if it is preemptible, of how long it can overrun its quantum.
  TimeBound time;
  // These are explained in preemption.h.
  bool is_preemptible = false;
  bool saves_local_memory = false;
  bool has_local_marks = false;   // takes kMarks bytes of local memory beyond the kernel's
  std::uint32_t saved_bytes = 0;  // of a work-item

  std::vector<SourceLine> lines{};  // for each two dwords of the code, or empty

  std::vector<TableBlock> tables;
  std::vector<Uniform> uniforms;  // their results follow the place of the DispatchControl

  [[nodiscard]] bool needs_control() const { return is_preemptible || has_local_marks; }

  // `disjoint` says that no written buffer argument overlaps another buffer argument.
  // `parameters` is constant buffer 0; without it, every assumption is taken to hold.
  [[nodiscard]] bool serves(std::uint32_t work_group_size, bool disjoint,
                            std::span<const std::uint32_t> parameters = {}) const {
    const auto holds = [&](const ParameterAssumption& assumed) {
      return assumed.holds(parameters);
    };
    return work_group_size <= max_work_group_size && (disjoint || !assumes_disjoint_buffers) &&
           (parameters.empty() || std::ranges::all_of(assumptions, holds));
  }

  bool operator==(const Variant&) const = default;
};

// What tuning starts from (tuning.h).
struct Tunable {
  std::string ir;  // the back end's, as text; empty if the kernel is not to be tuned
  // Those of its arguments that addresses, divisors and control flow follow from.
  std::vector<std::uint32_t> dwords{};

  bool operator==(const Tunable&) const = default;
};

// Of a tuned launch. Its work-groups have the required size of its Kernel.
struct Part {
  std::array<std::uint32_t, 3> work_groups{};
  std::uint32_t local_bytes = 0;  // in all
  std::uint32_t weight = 1;       // a work-group does the work of at most so many of the launch's
  std::string description{};

  bool operator==(const Part&) const = default;
};

struct Kernel {
  std::string name;
  std::vector<Argument> arguments;
  std::uint32_t parameter_bytes = 0;  // of constant buffer 0: the LaunchHeader and the arguments
  std::array<std::uint32_t, 3> required_work_group_size{};  // reqd_work_group_size, or zeros
  std::uint32_t local_bytes = 0;      // its own __local variables, from address 0
  bool uses_constants = false;        // reads Program::constants
  bool indexes_parameters = false;    // reads constant buffer 0 through kParameterResource
  std::vector<SamplerSlot> samplers;  // indexed by hardware sampler
  std::vector<Variant> variants;      // best first, and never empty
  std::string attributes;             // CL_KERNEL_ATTRIBUTES

  Tunable tunable{};
  std::optional<Part> part{};

  std::optional<Checks> checks{};  // only in a checking build

  // What a short launch with usual arguments gets, or null if the work-group is too large.
  [[nodiscard]] const Variant* best_variant(std::uint32_t work_group_size,
                                            bool disjoint = true) const {
    const auto found = std::ranges::find_if(variants, [&](const Variant& variant) {
      return variant.serves(work_group_size, disjoint);
    });
    return found != variants.end() ? &*found : nullptr;
  }

  // The largest work-group that can be launched whatever the arguments: CL_KERNEL_WORK_GROUP_SIZE.
  [[nodiscard]] std::uint32_t max_work_group_size() const {
    std::uint32_t most = 0;
    for (const Variant& variant : variants) {
      if (!variant.assumes_disjoint_buffers && variant.assumptions.empty() &&
          !variant.has_local_marks) {
        most = std::max(most, variant.max_work_group_size);
      }
    }
    return most;
  }

  bool operator==(const Kernel&) const = default;
};

struct Program {
  hw::Family family{};
  std::vector<Kernel> kernels;  // in the order of the source
  // The __constant variables. The runtime keeps them in the slab of any launch whose kernel
  // uses_constants, at a multiple of kBufferAlignment. They hold no absolute address and may be
  // moved.
  std::vector<std::uint8_t> constants;
  std::vector<SourceFile> sources{};  // what the variants' lines refer to

  [[nodiscard]] const Kernel* find_kernel(std::string_view name) const {
    for (const Kernel& kernel : kernels) {
      if (kernel.name == name) return &kernel;
    }
    return nullptr;
  }

  bool operator==(const Program&) const = default;
};

}  // namespace r600cl::compiler
