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

// The opcodes that are both common and so short that a loop over chunks would show. Unrolling all
// would make this file take three times as long to compile.
constexpr bool is_unrolled(AluOp op) {
  using enum AluOp;
  constexpr std::array kUnrolled{Add,     MulIeee,  MulAddIeee, Fma,        Mov,          CndEInt,
                                 AddInt,  SubInt,   MulLoInt,   MulUint24,  MulAddUint24, AshrInt,
                                 LshrInt, LshlInt,  AndInt,     OrInt,      XorInt,       BfiInt,
                                 SetEInt, SetGtInt, SetGtUint,  BitAlignInt};
  return std::ranges::find(kUnrolled, op) != kUnrolled.end();
}

template <AluOp Op>
struct Evaluate {
  R600CL_LANES u32 operator()(u32 a, u32 b, u32 c) const {
    return hw::evaluate<Op, hw::Flushing::ByHost>(a, b, c);
  }
};

struct ModifyOperand {
  u8 detail;
  R600CL_LANES u32 operator()(u32 a, u32, u32) const {
    return hw::modify_operand(a, (detail & kAbs) != 0, (detail & kNeg) != 0);
  }
};

// Works on the halves of a tile that have an active lane.
class Interpreter {
 public:
  R600CL_LANES explicit Interpreter(AluState& state)
      : state_(state),
        registers_(state.registers),
        first_chunk_(static_cast<u32>(state.active) != 0 ? 0 : kChunks / 2),
        end_chunk_(state.active >> kLanes / 2 != 0 ? kChunks : kChunks / 2) {}

  R600CL_LANES void run(const MicroOp& op) {
    switch (static_cast<u16>(op.code)) {
#define R600CL_ALU_OP(name, ...)                                               \
  case static_cast<u16>(value_of(AluOp::name)): return value<AluOp::name>(op); \
  case static_cast<u16>(test_of(AluOp::name)): return test<AluOp::name>(op);
#include "hardware/isa/alu_ops.def"
      case static_cast<u16>(code_of(Special::ModifyOperand)):
        return unrolled(op, ModifyOperand{op.detail});
      case static_cast<u16>(code_of(Special::Restore)): return restore(op);
      case static_cast<u16>(code_of(Special::Lds)): return access_lds(op, state_);
      default: return run_special(op, state_);
    }
  }

 private:
  template <AluOp Op>
  R600CL_LANES void value(const MicroOp& op) {
    if constexpr (is_unrolled(Op)) {
      unrolled(op, Evaluate<Op>{});
    } else if constexpr (!info(Op).special()) {
      const MicroOp copy = op;  // which the stores cannot change
#pragma nounroll
      for (size_t chunk = first_chunk_; chunk != end_chunk_; ++chunk) {
        store(result(copy, chunk), compute(copy, chunk, Evaluate<Op>{}));
      }
    }
  }

  template <class Function>
  R600CL_LANES void unrolled(const MicroOp op, Function function) {
    if (first_chunk_ == 0) [[likely]] {
      store(result(op, 0), compute(op, 0, function));
      store(result(op, 1), compute(op, 1, function));
    }
    if (end_chunk_ == kChunks) [[likely]] {
      store(result(op, 2), compute(op, 2, function));
      store(result(op, 3), compute(op, 3, function));
    }
  }

  template <AluOp Op>
  R600CL_LANES void test(const MicroOp& op) {
    if constexpr (info(Op).sets_predicate()) {
      static_assert(hw::predicate_holds(0));
      LaneMask failed = 0;
#pragma nounroll
      for (size_t chunk = first_chunk_; chunk != end_chunk_; ++chunk) {
        failed |= LaneMask{mask_of(compute(op, chunk, Evaluate<Op>{}) != 0)} << chunk * kChunkLanes;
      }
      state_.failed |= failed & state_.active;
    }
  }

  R600CL_LANES void restore(const MicroOp op) {
    const LaneMask parked = ~state_.active;
    for (size_t chunk = first_chunk_; chunk != end_chunk_; ++chunk) {
      store_where(chunk_of(parked, chunk * kChunkLanes), result(op, chunk),
                  load(operand(op, 0, chunk)));
    }
  }

  template <class Function>
  R600CL_LANES Chunk compute(const MicroOp& op, size_t chunk, Function function) const {
    const u32* a = operand(op, 0, chunk);
    const u32* b = operand(op, 1, chunk);
    const u32* c = operand(op, 2, chunk);
    alignas(Chunk) u32 values[kChunkLanes];
#pragma clang loop vectorize(assume_safety) vectorize_width(kChunkLanes) interleave(disable)
    for (u32 lane = 0; lane < kChunkLanes; ++lane) {
      values[lane] = function(a[lane], b[lane], c[lane]);
    }
    return load(values);
  }

  R600CL_LANES const u32* operand(const MicroOp& op, u32 number, size_t chunk) const {
    return registers_ + op.operand[number] + chunk * op.stride[number];
  }
  R600CL_LANES u32* result(const MicroOp& op, size_t chunk) const {
    return registers_ + op.result + chunk * kChunkLanes;
  }

  AluState& state_;
  u32* registers_;
  size_t first_chunk_;
  size_t end_chunk_;
};

R600CL_LANES void interpret(std::span<const MicroOp> ops, AluState& state) {
  Interpreter interpreter(state);
  for (const MicroOp& op : ops) interpreter.run(op);
}

}  // namespace

void run_micro_ops(std::span<const MicroOp> ops, AluState& state) {
  on_host<interpret>(state.launch->options.vectors, ops, state);
}

}  // namespace r600cl::sim
