// What single ALU instructions do where the manuals contradict themselves, or give no figure.
#include <cmath>

#include <fmt/format.h>

#include "hardware/isa/approximation.h"
#include "tools/selftest/edited_code.h"
#include "tools/selftest/kernels.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

using namespace opencl;

using enum hw::AluOp;
using hw::as_float;
using hw::bits_of;

// Runs a kernel in which each instruction with the opcode `placeholder` has been changed.
Words run_changed(const Session& cl, std::string_view body, hw::AluOp placeholder,
                  const Change& change, const WordAt& operand) {
  const Edit edit = for_each_alu([&](hw::AluInstruction& alu) {
    if (alu.op == placeholder) change(alu);
  });
  return results_of(cl, edited_kernel(cl, body, edit), words_of(operand));
}

// The changed instruction is in a vector slot. Its first operand is operand(id).
Words run_vector(const Session& cl, const Change& change, const WordAt& operand = input) {
  return run_changed(cl, "out[id] = ~in[id];", NotInt, change, operand);
}

Change becomes(hw::AluOp op) {
  return [op](hw::AluInstruction& alu) { alu.op = op; };
}

// Each count shifts itself.
std::string shift_counts(cl_device_id device) {
  const Session cl(device);
  const auto count = [](u32 id) { return input(id) | 32; };
  std::vector<std::string> answers;
  for (const hw::AluOp op : {LshlInt, LshrInt, AshrInt}) {
    const auto shift = [op](hw::AluInstruction& alu) {
      alu.op = op;
      alu.src[1] = alu.src[0];
    };
    const auto masked = [&](u32 id) { return evaluate(op, count(id), count(id) % 32); };
    const auto emptied = [&](u32 id) { return op == AshrInt ? evaluate(op, count(id), 31) : 0; };
    answers.push_back(
        fmt::format("{} {}", info(op).name,
                    identify(run_vector(cl, shift, count),
                             {{"masks the count", masked}, {"shifts every bit out", emptied}})));
  }
  return fmt::to_string(fmt::join(answers, ", "));
}

std::string conversion_rounding(cl_device_id device) {
  const auto operand = [](u32 id) { return bits_of(static_cast<float>(id) + 0.75F); };
  return identify(
      run_vector(Session(device), becomes(FltToInt), operand),
      {{"towards zero", std::identity()}, {"to nearest", [](u32 id) { return id + 1; }}});
}

std::string conversion_overflow(cl_device_id device) {
  const auto operand = [](u32 id) { return bits_of(0x1p32F + 512 * static_cast<float>(id)); };
  return identify(run_vector(Session(device), becomes(FltToInt), operand),
                  {{"the largest integer", [](u32) { return INT32_MAX; }},
                   {"its low 32 bits", [](u32 id) { return 512 * id; }}});
}

// Three quarters of the way from each half above 1 to the next.
std::string half_rounding(cl_device_id device) {
  constexpr u32 kOne = 0x3C00;
  const auto operand = [](u32 id) {
    return bits_of(1 + (static_cast<float>(id) + 0.75F) * 0x1p-10F);
  };
  return identify(run_vector(Session(device), becomes(Flt32ToFlt16), operand),
                  {{"towards zero", [](u32 id) { return kOne + id; }},
                   {"to nearest", [](u32 id) { return kOne + id + 1; }}});
}

std::string denormal_moves(cl_device_id device) {
  const auto negate = [](hw::AluInstruction& alu) {
    alu.op = Mov;
    alu.src[0].neg = true;
  };
  return identify(run_vector(Session(device), negate, std::identity()),
                  {{"no", [](u32 id) { return hw::kSignBit | id; }},
                   {"yes", [](u32) { return hw::kSignBit; }}});
}

// The wavefronts of one work-group are resident together, so each has a slot of its own.
std::string wavefront_width(cl_device_id device) {
  const auto read_slot = [](hw::AluInstruction& alu) { alu.src[0] = {hw::sel::kHwWaveId}; };
  const Words slots = run_vector(Session(device), read_slot);
  const auto lanes = std::count(slots.begin(), slots.begin() + kWorkGroupSize, slots.front());
  if (slots.front() == 0 || lanes % 16 != 0) throw std::runtime_error("HW_WAVE_ID makes no sense");
  return std::to_string(lanes);
}

// The largest error of an opcode, as a share of what Direct3D allows.
double share_of_bound(const Session& cl, hw::AluOp op) {
  const bool takes_turns = op == Sin || op == Cos;
  const auto operand = [&](u32 id) {
    const float fraction = static_cast<float>(input(id)) * 0x1p-32F;
    return bits_of(takes_turns ? fraction - 0.5F : 0.125F + 16 * fraction);
  };
  const Words results = op == ExpIeee
                            ? run_changed(cl, "out[id] = as_uint(native_log2(as_float(in[id])));",
                                          LogIeee, becomes(op), operand)
                            : run_changed(cl, "out[id] = as_uint(native_exp2(as_float(in[id])));",
                                          ExpIeee, becomes(op), operand);
  double worst = 0;
  for (u32 id = 0; id < kItems; ++id) {
    const auto at = [&](float position) -> double {
      return as_float(hw::approximate(op, operand(id), position));
    };
    const double result = as_float(results[id]);
    if (result == at(0)) continue;
    const double share = (result - at(0)) / (at(result < at(0) ? -1 : 1) - at(0));
    worst = std::isnan(share) ? INFINITY : std::max(worst, std::abs(share));
  }
  return worst;
}

std::string accuracy(cl_device_id device) {
  const Session cl(device);
  std::vector<std::string> shares;
  bool is_within = true;
  for (const hw::AluOp op : {RecipIeee, RecipSqrtIeee, SqrtIeee, ExpIeee, LogIeee, Sin, Cos}) {
    const double share = share_of_bound(cl, op);
    shares.push_back(fmt::format("{} {:.0f}%", info(op).name, 100 * share));
    is_within &= share <= 1;
  }
  std::string answer = fmt::to_string(fmt::join(shares, ", "));
  if (!is_within) throw std::runtime_error("an error is beyond its bound: " + answer);
  return answer;
}

}  // namespace

Steps opcode_probes() {
  return {
      {"accuracy", Probe{accuracy},
       "How much of Direct3D's bounds do the errors of approximate opcodes reach?"},
      {"shift-counts", Probe{shift_counts}, "What does a shift by more than 31 do?"},
      {"int-rounding", Probe{conversion_rounding, "conversion-fraction"},
       "How does FLT_TO_INT round in a vector slot?"},
      {"int-overflow", Probe{conversion_overflow},
       "What does FLT_TO_INT give for too large a float?"},
      {"half-rounding", Probe{half_rounding}, "How does FLT32_TO_FLT16 round?"},
      {"denormal-moves", Probe{denormal_moves}, "Does a MOV with a modifier flush denormals?"},
      {"wavefront-width", Probe{wavefront_width}, "How many lanes has a wavefront?"},
  };
}

}  // namespace r600cl::tool
