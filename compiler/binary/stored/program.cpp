// Programs and their kernels, which only the compiler that wrote them reads.
#include "compiler/binary/stored/parts.h"

namespace r600cl::compiler::stored {
namespace {

using flatbuffers::GetString;

Offset<SourceFile> write_source(Builder& out, const compiler::SourceFile& file) {
  const auto name = out.CreateString(file.name);
  return CreateSourceFile(out, name, out.CreateString(file.text));
}

compiler::SourceFile read_source(const SourceFile& file) {
  return {file.name()->str(), file.text()->str()};
}

Offset<Argument> write_argument(Builder& out, const compiler::Argument& argument) {
  const auto name = out.CreateString(argument.name);
  const auto type_name = out.CreateString(argument.type_name);
  const auto qualifiers = out.CreateString(argument.type_qualifiers);
  const auto access = out.CreateString(argument.access);
  return CreateArgument(out, name, static_cast<u8>(argument.kind), argument.offset, argument.size,
                        argument.alignment, argument.slot, argument.written, type_name, qualifiers,
                        access);
}

compiler::Argument read_argument(const Argument& argument) {
  return {.name = argument.name()->str(),
          .kind = static_cast<ArgumentKind>(argument.kind()),
          .offset = argument.offset(),
          .size = argument.size(),
          .alignment = argument.alignment(),
          .slot = argument.slot(),
          .written = argument.written(),
          .type_name = GetString(argument.type_name()),
          .type_qualifiers = GetString(argument.type_qualifiers()),
          .access = GetString(argument.access())};
}

SamplerSlot to_sampler(const compiler::SamplerSlot& slot) {
  return {slot.argument.has_value(), slot.argument.value_or(slot.bits)};
}

compiler::SamplerSlot read_sampler(const SamplerSlot& slot) {
  if (slot.is_argument()) return {.argument = slot.argument_or_bits()};
  return {.bits = slot.argument_or_bits()};
}

Offset<Part> write_part(Builder& out, const compiler::Part& part) {
  const WorkGroupSize groups(part.work_groups[0], part.work_groups[1], part.work_groups[2]);
  return CreatePart(out, &groups, part.local_bytes, part.weight,
                    out.CreateString(part.description));
}

compiler::Part read_part(const Part& part) {
  const WorkGroupSize& groups = *part.work_groups();
  return {{groups.x(), groups.y(), groups.z()},
          part.local_bytes(),
          part.weight(),
          part.description()->str()};
}

Offset<Kernel> write_kernel(Builder& out, const compiler::Kernel& kernel) {
  const Offset<Checks> checks = kernel.checks ? write_checks(out, *kernel.checks) : 0;
  const auto& [x, y, z] = kernel.required_work_group_size;
  const WorkGroupSize required(x, y, z);
  const auto name = out.CreateString(kernel.name);
  const auto arguments = write_tables(out, kernel.arguments, write_argument);
  const auto samplers = write_structs(out, kernel.samplers, to_sampler);
  const auto variants = write_tables(out, kernel.variants, write_variant);
  const auto attributes = out.CreateString(kernel.attributes);
  const auto ir = out.CreateString(kernel.tunable.ir);
  const auto dwords = out.CreateVector(kernel.tunable.dwords);
  const auto part = kernel.part ? write_part(out, *kernel.part) : 0;
  return CreateKernel(out, name, arguments, kernel.parameter_bytes, &required, kernel.local_bytes,
                      kernel.uses_constants, kernel.indexes_parameters, samplers, variants,
                      attributes, ir, dwords, part, checks);
}

compiler::Kernel read_kernel(const Kernel& kernel) {
  const WorkGroupSize& required = *kernel.required_work_group_size();
  return {
      .name = kernel.name()->str(),
      .arguments = read_all(kernel.arguments(), read_argument),
      .parameter_bytes = kernel.parameter_bytes(),
      .required_work_group_size = {required.x(), required.y(), required.z()},
      .local_bytes = kernel.local_bytes(),
      .uses_constants = kernel.uses_constants(),
      .indexes_parameters = kernel.indexes_parameters(),
      .samplers = read_all(kernel.samplers(), read_sampler),
      .variants = read_all(kernel.variants(), read_variant),
      .attributes = GetString(kernel.attributes()),
      .tunable = {GetString(kernel.tunable_ir()), read_dwords(kernel.tunable_dwords())},
      .part = kernel.part() != nullptr ? std::optional(read_part(*kernel.part())) : std::nullopt,
      .checks = read_checks(kernel.checks())};
}

}  // namespace

Offset<Program> write(Builder& out, const compiler::Program& program) {
  const auto kernels = write_tables(out, program.kernels, write_kernel);
  const auto sources = write_tables(out, program.sources, write_source);
  return CreateProgram(out, kernels, out.CreateVector(program.constants), sources);
}

compiler::Program read(const Program& program, hw::Family family) {
  const auto* constants = program.constants();
  return {.family = family,
          .kernels = read_all(program.kernels(), read_kernel),
          .constants = {constants->data(), constants->data() + constants->size()},
          .sources = read_all(program.sources(), read_source)};
}

Offset<TuningRequest> write(Builder& out, const compiler::TuningRequest& request) {
  const auto kernel = write_kernel(out, request.kernel);
  const auto assumptions = write_structs(out, request.key.assumptions, to_assumption);
  const auto example = out.CreateVector(request.example);
  return CreateTuningRequest(out, kernel, assumptions, request.key.disjoint,
                             request.key.local_bytes, example, request.forced_seed);
}

compiler::TuningRequest read(const TuningRequest& request) {
  return {
      read_kernel(*request.kernel()),
      {read_all(request.assumptions(), read_assumption), request.disjoint(), request.local_bytes()},
      read_dwords(request.example()),
      request.forced_seed()};
}

}  // namespace r600cl::compiler::stored
