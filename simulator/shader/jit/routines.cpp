#include "simulator/shader/jit/routines.h"

#include <algorithm>
#include <unordered_map>

#include "simulator/shader/jit/lowering.h"
#include "simulator/shader/strict/inspector.h"

namespace r600cl::sim {
namespace {

constexpr u32 kShortRoutine = 12;  // micro-ops

// For each micro-op, the last that reads its result before the place is written again.
std::vector<u32> last_readers(const Plan& plan) {
  std::vector<u32> last(plan.micro_ops.size());
  std::vector<u32> reader_of_row(plan.rows);
  for (u32 index = last.size(); index-- > 0;) {
    const MicroOp& op = plan.micro_ops[index];
    last[index] = std::exchange(reader_of_row[op.result / kLanes], 0);
    for (const Place place : op.operand) {
      if (is_constant(place)) continue;
      u32& reader = reader_of_row[place / kLanes];
      reader = std::max(reader, index);
    }
  }
  return last;
}

// Which codes have a lowering, found by trying each.
std::array<bool, kMicroOpcodes> lowered_codes(HostVectors vectors) {
  struct Anywhere final : Values {
    Source source(Place) override { return place; }
    Source literal(u32) override { return place; }
    std::optional<u32> known(Place) const override { return std::nullopt; }
    Xbyak::Address place = Xbyak::util::ptr[Xbyak::util::rdi];
  } anywhere;
  VectorAssembler code(vectors);
  std::array<bool, kMicroOpcodes> lowered{};
  for (u16 number = 0; number < kMicroOpcodes; ++number) {
    const MicroOp op{.code = static_cast<MicroOpcode>(number)};
    lowered[number] = Lowering(code, anywhere, op, code.vector(VectorAssembler::kFirstKept)).emit();
  }
  return lowered;
}

class Compiler final : Values {
 public:
  Compiler(Plan& plan, VectorAssembler& code)
      : plan_(plan), code_(code), last_readers_(last_readers(plan)) {
    for (u32 index = 0; index < plan.constants.size(); ++index) {
      const Constant& constant = plan.constants[index];
      if (constant.buffer == Constant::kLiteral)
        literals_[constant.value] = place_of_constant(index);
    }
  }

  // Returns the offset of a routine for the micro-ops from `first` up to `end`.
  size_t compile(u32 first, u32 end) {
    return code_.routine(end - first <= kShortRoutine, [&] {
      kept_.assign(code_.register_count() - VectorAssembler::kFirstKept, {});
      for (u32 index = first; index < end; ++index) add(index, end);
    });
  }

 private:
  // The result that a host register holds.
  struct Kept {
    std::optional<Place> place{};
    u32 last_reader = 0;
    bool is_stored = false;
  };

  void add(u32 index, u32 end) {
    const MicroOp& op = plan_.micro_ops[index];
    Kept& kept = free_register(index);
    Lowering(code_, *this, op, vector_of(kept)).emit();
    if (opcode_tested_by(op.code)) return;

    if (Kept* older = find(op.result)) *older = {};
    kept = {op.result, last_readers_[index], op.lasts || last_readers_[index] >= end};
    if (op.lasts) {
      code_.store_active(op.result, vector_of(kept));
    } else if (kept.is_stored) {
      code_.vmovups(code_.at(op.result), vector_of(kept));
    }
  }

  // Linear-scan allocation: takes a register whose value is dead, or else the one whose live range
  // ends last.
  Kept& free_register(u32 index) {
    auto chosen = std::ranges::find_if(
        kept_, [&](const Kept& kept) { return !kept.place || kept.last_reader < index; });
    if (chosen == kept_.end()) {
      chosen = std::ranges::max_element(kept_, {}, &Kept::last_reader);
      if (!chosen->is_stored) code_.vmovups(code_.at(*chosen->place), vector_of(*chosen));
    }
    return *chosen = {};
  }

  Kept* find(Place place) {
    const auto kept = std::ranges::find(kept_, place, &Kept::place);
    return kept != kept_.end() ? &*kept : nullptr;
  }

  Vector vector_of(const Kept& kept) const {
    return code_.vector(VectorAssembler::kFirstKept + (&kept - kept_.data()));
  }

  Source source(Place place) override {
    if (const Kept* kept = find(place)) return vector_of(*kept);
    return code_.at(place);
  }

  Source literal(u32 bits) override {
    const auto [entry, is_new] =
        literals_.try_emplace(bits, place_of_constant(plan_.constants.size()));
    if (is_new) plan_.constants.push_back({.value = bits});
    return code_.at(entry->second);
  }

  std::optional<u32> known(Place place) const override {
    if (!is_constant(place)) return std::nullopt;
    const Constant& constant = plan_.constants[constant_at(place)];
    if (constant.buffer != Constant::kLiteral) return std::nullopt;
    return constant.value;
  }

  Plan& plan_;
  VectorAssembler& code_;
  std::vector<u32> last_readers_;
  std::unordered_map<u32, Place> literals_;
  std::vector<Kept> kept_;
};

struct Compiled {
  u32 first;
  u32 end;
  size_t offset;
};

std::vector<Compiled> compile_steps(Plan& plan, VectorAssembler& code, const CoreOptions& options) {
  static const std::array kLowered{lowered_codes(HostVectors::Avx2),
                                   lowered_codes(HostVectors::Avx512)};
  const auto is_lowered = [&](const MicroOp& op) {
    return kLowered[code.is_wide()][static_cast<u16>(op.code)] &&
           !(options.strict && Inspector::watches(op));
  };
  Compiler compiler(plan, code);
  std::vector<Compiled> routines;
  for (const Step& step : plan.steps) {
    if (step.kind != StepKind::Alu) continue;
    for (u32 first = step.first; first < step.first + step.count;) {
      u32 end = first;
      while (end < step.first + step.count && is_lowered(plan.micro_ops[end])) ++end;
      if (end != first) routines.push_back({first, end, compiler.compile(first, end)});
      first = end + 1;
    }
  }
  return routines;
}

}  // namespace

std::shared_ptr<void> jit_compile(Plan& plan, const CoreOptions& options) {
  if (!options.jit || options.vectors == HostVectors::Baseline) return nullptr;
  auto code = std::make_shared<VectorAssembler>(options.vectors);
  const std::vector<Compiled> routines = compile_steps(plan, *code, options);
  code->ready(VectorAssembler::PROTECT_RW);
  if (!code->setProtectModeRE(false)) return nullptr;
  for (const auto [first, end, offset] : routines) {
    plan.micro_ops[first].routine = reinterpret_cast<Routine>(code->getCode<u8*>() + offset);
    plan.micro_ops[first].covered = end - first;
  }
  return code;
}

}  // namespace r600cl::sim
