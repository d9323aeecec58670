#include "runtime/gpu/program_image.h"

#include "hardware/isa/program.h"
#include "hardware/timing.h"

namespace r600cl::runtime {
namespace {

struct OnePass {
  u64 cycles = 0;
  bool has_loops = false;
};

OnePass one_pass(const compiler::Variant& variant, hw::Isa isa) {
  const auto decoded = hw::decode_program(variant.code, isa);
  const auto* program = std::get_if<hw::Program>(&decoded);
  if (program == nullptr) throw GpuError({Failure::Kind::Fault, "the kernel's code is damaged"});
  bool has_loops = false;
  u64 groups = 0;
  u64 waits = 0;
  for (const hw::CfInstruction& instruction : program->cf) {
    if (const auto* control = std::get_if<hw::Control>(&instruction)) {
      has_loops = has_loops || control->op == hw::CfOp::LoopEnd;
    } else if (const auto* alu = std::get_if<hw::AluClause>(&instruction)) {
      groups += alu->groups.size();
    } else if (const auto* clause = std::get_if<hw::FetchClause>(&instruction)) {
      waits += clause->fetches.size();
    } else {
      ++waits;
    }
  }
  return {hw::wavefront_cycles(groups, program->cf.size(), waits), has_loops};
}

}  // namespace

ProgramImage::ProgramImage(std::shared_ptr<const compiler::Program> compiled)
    : program(std::move(compiled)) {
  for (const compiler::Kernel& kernel : program->kernels) {
    std::vector<Code>& variants = code.emplace_back();
    for (const compiler::Variant& variant : kernel.variants) {
      variants.push_back({.offset = static_cast<u32>(code_bytes)});
      code_bytes += round_up<u64>(std::span(variant.code).size_bytes(), pm4::kBlockBytes);
    }
  }
}

const ProgramImage::Code& ProgramImage::upload(size_t kernel, const compiler::Variant& variant,
                                               DeviceMemory& device_memory, Sequencer& sequencer) {
  Code& entry = code[kernel][&variant - program->kernels[kernel].variants.data()];
  if (entry.epoch == device_memory.epoch()) return entry;

  // The instruction cache reads ahead.
  if (!memory) memory = device_memory.create_object(code_bytes + pm4::kBlockBytes);
  const OnePass pass = one_pass(variant, hw::isa_of(hw::chip_of(program->family)));
  entry.pass_cycles = pass.cycles;
  // After a failure, what was measured before is in doubt too.
  if (pass.has_loops) entry.history = std::make_shared<CostHistory>();
  sequencer.push(Transfer::write(variant.code.data(), {}, {memory, {.offset = entry.offset}},
                                 {std::span(variant.code).size_bytes()}, program));
  entry.epoch = device_memory.epoch();
  return entry;
}

}  // namespace r600cl::runtime
