#include "compiler/binary/consistency.h"

#include <algorithm>
#include <bit>

#include <fmt/format.h>

#include "compiler/abi/abi.h"
#include "compiler/abi/image_types.h"
#include "compiler/abi/preemption.h"
#include "compiler/binary/container.h"
#include "hardware/isa/alu.h"
#include "hardware/isa/stack.h"

namespace r600cl::compiler {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw FormatError(fmt::format("the program binary has a wrong {}", what));
}

bool has_size_of_kind(const Argument& argument) {
  switch (argument.kind) {
    case ArgumentKind::Value: return true;
    case ArgumentKind::Global:
    case ArgumentKind::Constant:
    case ArgumentKind::PrintfBuffer:
    case ArgumentKind::Local:
    case ArgumentKind::Sampler: return argument.size == sizeof(u32);
    default:
      return (is_read_image(argument) && argument.size == sizeof(ImageRecord)) ||
             (is_written_image(argument) && argument.size == kWrittenImageBytes);
  }
}

void check(const Argument& argument, const Kernel& kernel, const hw::Chip& chip) {
  require(has_size_of_kind(argument), "kind of argument");
  require(argument.offset >= kFirstArgumentOffset && argument.offset % 4 == 0 &&
              fits_within(argument.offset, argument.size, kernel.parameter_bytes),
          "argument offset");
  require(std::has_single_bit(argument.alignment) && argument.alignment <= chip.local_bytes(),
          "argument alignment");
  if (is_read_image(argument)) {
    require(argument.slot - kFirstImageResource < kMaxReadImages, "image slot");
  }
}

void check(const Variant& variant, const Kernel& kernel) {
  require(!variant.code.empty() && variant.code.size() % 2 == 0, "length of code");
  require(variant.gprs >= 1 && variant.gprs <= hw::kGprs, "register count");
  require(variant.stack_size <= hw::kMaxStackSize, "stack size");
  require(variant.max_work_group_size >= 1 && variant.max_work_group_size <= kMaxWorkGroupSize,
          "group size");
  require(
      variant.private_bytes <= kMaxPrivateBytes && variant.private_bytes % kPrivateRowBytes == 0,
      "size of private memory");
  for (const ParameterAssumption& assumed : variant.assumptions) {
    require(assumed.dword < kernel.parameter_bytes / 4 && assumed.alignment > 0, "parameter limit");
  }
  require(variant.saved_bytes <= kMaxSavedBytes && variant.saved_bytes % kSavedRowBytes == 0,
          "size of saved values");
  require(variant.tables.size() <= kMaxTableBlocks, "number of tables");
  for (const TableBlock& block : variant.tables) {
    require(block.pointer < kernel.parameter_bytes / 4 && block.offset % kTableBlockBytes == 0,
            "table");
  }
  require(variant.uniforms.size() <= kMaxUniforms, "number of uniforms");
  for (const Uniform& uniform : variant.uniforms) {
    require(uniform.is_valid(parameter_bytes(kernel, variant) / 4), "uniform");
  }
  require(variant.time.is_valid(parameter_bytes(kernel, variant) / 4), "time bound");
}

void check(const Checks& checks, const Kernel& kernel, const Program& program) {
  for (const CheckedObject& object : checks.objects)
    require(!object.argument || *object.argument < kernel.arguments.size(), "checked object");
  for (const CheckSite& site : checks.sites) {
    using enum CheckSite::Kind;
    const bool is_left_open = site.kind != Declare && site.kind != Forget &&
                              (site.object == kUnknownObject || site.object == kChosenObject);
    require(is_left_open || site.object < checks.objects.size(), "object of a check");
    require(site.kind != Forget || checks.objects[site.object].space == MemorySpace::Private,
            "object of a check");
    require(site.units >= 1 && site.units <= std::clamp(site.bytes, 1U, kMaxUnits),
            "size of a checked access");
    require(!site.line || site.line.file < program.sources.size(), "line of a check");
  }
}

void check(const Kernel& kernel, const hw::Chip& chip) {
  require(kernel.parameter_bytes >= kFirstArgumentOffset && kernel.parameter_bytes % 4 == 0 &&
              kernel.parameter_bytes <= kMaxParameterBytes,
          "size of parameters");
  require(kernel.local_bytes <= chip.local_bytes(), "size of local memory");
  for (const Argument& argument : kernel.arguments) check(argument, kernel, chip);

  require(kernel.samplers.size() <= kSamplerSlots, "number of samplers");
  for (const SamplerSlot& slot : kernel.samplers) {
    require(!slot.argument || (*slot.argument < kernel.arguments.size() &&
                               kernel.arguments[*slot.argument].kind == ArgumentKind::Sampler),
            "sampler");
  }

  const auto unset = std::ranges::count(kernel.required_work_group_size, 0U);
  require(unset == 0 || unset == 3, "required group size");
  for (const u32 dword : kernel.tunable.dwords)
    require(dword < kernel.parameter_bytes / 4, "argument to tune for");
  for (const Variant& variant : kernel.variants) check(variant, kernel);
  // A part serves only the launches that it was tuned for.
  require(kernel.part ? !kernel.variants.empty() : kernel.max_work_group_size() > 0,
          "list of variants");
  require(!kernel.part || kernel.part->weight > 0, "weight");
}

}  // namespace

void check_consistency(const Program& program) {
  require(program.constants.size() <= kMaxConstantBytes, "size of constants");
  for (const Kernel& kernel : program.kernels) {
    require(!kernel.uses_constants || !program.constants.empty(), "size of constants");
    check(kernel, hw::chip_of(program.family));
    if (kernel.checks) check(*kernel.checks, kernel, program);
    for (const Variant& variant : kernel.variants) {
      require(variant.lines.empty() || variant.lines.size() == variant.code.size() / 2,
              "line table");
    }
  }
}

}  // namespace r600cl::compiler
