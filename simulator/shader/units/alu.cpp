#include "simulator/shader/units/alu.h"

#include "hardware/isa/evaluate.h"
#include "simulator/shader/units/chunk.h"
#include "simulator/shader/units/lds.h"
#include "simulator/shader/units/special.h"

// A few opcodes have no vector form on some hosts, and run lane by lane there.
#pragma clang diagnostic ignored "-Wpass-failed"

namespace r600cl::sim {
namespace {

using hw::AluOp;
constexpr auto kFlushing = hw::Flushing::ByHost;

// Which lanes an operation covers. Each costs a copy of the interpreter.
enum class Cover : u8 { All, Some };

template <AluOp Op>
struct Evaluate {
  R600CL_LANES u32 operator()(u32 a, u32 b, u32 c) const {
    return hw::evaluate<Op, kFlushing>(a, b, c);
  }
};

struct ModifyOperand {
  u8 detail;
  R600CL_LANES u32 operator()(u32 a, u32, u32) const {
    return hw::modify_operand(a, (detail & kAbs) != 0, (detail & kNeg) != 0);
  }
};

template <Cover kCover>
class Interpreter {
 public:
  R600CL_LANES explicit Interpreter(AluState& state)
      : state_(state), registers_(state.registers), active_(state.active) {
    if constexpr (kCover == Cover::Some) {
      for (u32 chunk = 0; chunk < kChunks; ++chunk) {
        on_[chunk] = condition_of(chunk_of(active_, chunk * kChunkLanes));
      }
    }
  }

  R600CL_LANES void run(const MicroOp& op) {
    switch (static_cast<u16>(op.code)) {
#define R600CL_ALU_OP(name, ...)                                               \
  case static_cast<u16>(value_of(AluOp::name)): return value<AluOp::name>(op); \
  case static_cast<u16>(test_of(AluOp::name)): return test<AluOp::name>(op);
#include "hardware/isa/alu_ops.def"
      case static_cast<u16>(code_of(Special::ModifyOperand)):
        return apply(op, ModifyOperand{op.detail});
      case static_cast<u16>(code_of(Special::Lds)): return access_lds(op, state_);
      default: return run_special(op, state_);
    }
  }

 private:
  template <AluOp Op>
  R600CL_LANES void value(const MicroOp& op) {
    if constexpr (!info(Op).special()) apply(op, Evaluate<Op>{});
  }

  template <AluOp Op>
  R600CL_LANES void test(const MicroOp& op) {
    if constexpr (info(Op).sets_predicate()) {
      static_assert(hw::predicate_holds(0));
      LaneMask failed = 0;
#pragma unroll
      for (u32 chunk = 0; chunk < kChunks; ++chunk) {
        failed |= LaneMask{mask_of(compute(op, chunk, Evaluate<Op>{}) != 0)} << chunk * kChunkLanes;
      }
      state_.failed |= failed & active_;
    }
  }

  // An idle half is common: a chip with 32 lanes runs two wavefronts side by side.
  template <class Function>
  R600CL_LANES void apply(const MicroOp& stored, Function function) {
    const MicroOp op = stored;  // a copy, which the stores below cannot change
    if (kCover == Cover::All || static_cast<u32>(active_) != 0) {
      apply_to_chunk(op, 0, function);
      apply_to_chunk(op, 1, function);
    }
    if (kCover == Cover::All || active_ >> kLanes / 2 != 0) {
      apply_to_chunk(op, 2, function);
      apply_to_chunk(op, 3, function);
    }
  }

  template <class Function>
  R600CL_LANES void apply_to_chunk(const MicroOp& op, u32 chunk, Function function) {
    u32* result = registers_ + op.result + chunk * kChunkLanes;
    if constexpr (kCover == Cover::All) {
      store(result, compute(op, chunk, function));
    } else {
      store_where(on_[chunk], result, compute(op, chunk, function));
    }
  }

  template <class Function>
  R600CL_LANES Chunk compute(const MicroOp& op, size_t chunk, Function function) const {
    const u32* a = registers_ + op.operand[0] + chunk * op.stride[0];
    const u32* b = registers_ + op.operand[1] + chunk * op.stride[1];
    const u32* c = registers_ + op.operand[2] + chunk * op.stride[2];
    alignas(Chunk) u32 values[kChunkLanes];
#pragma clang loop vectorize(assume_safety) vectorize_width(kChunkLanes) interleave(disable)
    for (u32 lane = 0; lane < kChunkLanes; ++lane)
      values[lane] = function(a[lane], b[lane], c[lane]);
    return load(values);
  }

  AluState& state_;
  u32* registers_;
  LaneMask active_;
  std::array<Condition, kChunks> on_;
};

template <Cover kCover>
R600CL_LANES void interpret(std::span<const MicroOp> ops, AluState& state) {
  Interpreter<kCover> interpreter(state);
  for (const MicroOp& op : ops) interpreter.run(op);
}

}  // namespace

void run_micro_ops(std::span<const MicroOp> ops, AluState& state) {
  const HostVectors vectors = state.launch->options.vectors;
  if (state.active == kAllLanes) {
    on_host<interpret<Cover::All>>(vectors, ops, state);
  } else {
    on_host<interpret<Cover::Some>>(vectors, ops, state);
  }
}

}  // namespace r600cl::sim
