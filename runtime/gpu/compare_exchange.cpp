#include "runtime/gpu/compare_exchange.h"

#include <algorithm>

#include "hardware/isa/program.h"
#include "runtime/gpu/engine.h"
#include "support/log.h"

namespace r600cl::runtime {
namespace {

using namespace hw;

constexpr u32 kOld = 0x01D;
constexpr u32 kNew = 0xC0DE;

bool is_compare_exchange(const CfInstruction& instruction) {
  const auto* write = std::get_if<RatWrite>(&instruction);
  return write != nullptr && without_result(write->op) == RatOp::CmpxchgInt;
}

AluInstruction assign(u8 gpr, u8 chan, AluOp op, AluSource a, AluSource b = {}) {
  return {.op = op, .dst = {gpr, chan}, .src = {a, b}, .write = true};
}

// Exchanges kOld for kNew in the first three dwords of its argument: without a result, and then
// twice with one. The operands are placed as the compiler places them.
compiler::Variant trial_code() {
  constexpr u8 kData = 0;
  constexpr u8 kIndex = 1;
  constexpr u32 kArgument = compiler::kFirstArgumentOffset / sizeof(u32);
  const AluSource zero = *AluSource::inline_constant(0);
  const AluGroup data{.slots = {assign(kData, 0, AluOp::Mov, AluSource::literal(0)),
                                assign(kData, 1, AluOp::Mov, zero),  // the return slot
                                assign(kData, 2, AluOp::Mov, AluSource::literal(1)),
                                assign(kData, 3, AluOp::Mov, AluSource::literal(1))},
                      .literals = {kNew, kOld}};
  const AluGroup first{
      .slots = {assign(kIndex, 0, AluOp::LshrInt,
                       AluSource::kcache(0, kArgument / 4, kArgument % 4), AluSource::literal(0))},
      .literals = {2}};
  const AluGroup next{.slots = {assign(kIndex, 0, AluOp::AddInt, AluSource::gpr(kIndex, 0),
                                       *AluSource::inline_constant(1))}};
  const MemoryAccess access{
      .data_gpr = kData, .index_gpr = kIndex, .mask = 0xF, .acknowledge = true, .mark = true};
  const auto exchange = [&](RatOp op) {
    return RatWrite{.op = op, .rat = compiler::kSlabRat, .access = access};
  };

  Program program{.cf = {AluClause{.kcache = {KcacheSet{.lines = 1}}, .groups = {data, first}},
                         exchange(RatOp::CmpxchgInt), AluClause{.groups = {next}},
                         exchange(RatOp::CmpxchgIntRtn), AluClause{.groups = {next}},
                         Control{.op = CfOp::WaitAck}, exchange(RatOp::CmpxchgIntRtn),
                         Control{.op = CfOp::WaitAck}, Control{.end_of_program = true}}};
  lay_out(program);
  return {.code = encode(program), .gprs = 2, .max_work_group_size = 1, .uses_return_buffer = true};
}

std::shared_ptr<const compiler::Program> trial_program(Family family) {
  const compiler::Argument buffer{.kind = compiler::ArgumentKind::Global,
                                  .offset = compiler::kFirstArgumentOffset,
                                  .size = sizeof(u32),
                                  .written = true};
  const compiler::Kernel kernel{.name = "(compare-and-exchange trial)",
                                .arguments = {buffer},
                                .parameter_bytes = buffer.offset + buffer.size,
                                .variants = {trial_code()}};
  return std::make_shared<compiler::Program>(
      compiler::Program{.family = family, .kernels = {kernel}});
}

bool passes_trial(const std::shared_ptr<const Gpu>& gpu) {
  const std::array<u32, 3> before{kOld, kOld, kOld + 1};
  std::array<u32, 3> after{};
  Engine engine(gpu);
  const Storage storage = engine.create_storage(sizeof before);
  const LoadedProgram program = engine.load(trial_program(gpu->facts().chip->family));
  const LaunchArgument argument = BufferArgument{.storage = &storage, .size = sizeof before};
  engine.submit(WriteCommand{before.data(), {}, &storage, {}, {sizeof before}});
  engine.submit(LaunchCommand{&program, 0, {.local = {1, 1, 1}}, {&argument, 1}});
  const Ticket read = engine.submit(ReadCommand{&storage, {}, after.data(), {}, {sizeof after}});
  if (const auto failure = engine.wait(read)) throw GpuError(*failure);
  return after == std::array{kNew, kNew, before[2]};
}

}  // namespace

bool has_doubtful_compare_exchange(const compiler::Kernel& kernel, Family family) {
  if (family != Family::Palm) return false;
  return std::ranges::any_of(kernel.variants, [](const compiler::Variant& variant) {
    const auto decoded = decode_program(variant.code, Isa::Evergreen);
    const auto* program = std::get_if<Program>(&decoded);
    return program != nullptr && std::ranges::any_of(program->cf, is_compare_exchange);
  });
}

bool compare_exchange_works(const std::shared_ptr<const Gpu>& gpu) {
  // Threads that meet here may each try it, which is harmless.
  std::atomic<Trial>& trial = gpu->compare_exchange_trial();
  if (trial == Trial::NotRun) {
    trial = passes_trial(gpu) ? Trial::Passed : Trial::Failed;
    if (trial == Trial::Failed) {
      log_message(gpu->facts().name +
                  ": atomic_cmpxchg does not work in global memory, so kernels that use it there "
                  "are refused");
    }
  }
  return trial == Trial::Passed;
}

}  // namespace r600cl::runtime
