#include "compiler/abi/recurrence.h"

#include <algorithm>
#include <vector>

#include "hardware/isa/evaluate.h"

namespace r600cl::compiler {
namespace {

using enum hw::AluOp;
using Kind = BoundTerm::Kind;

// Each iteration that is followed costs time at every launch.
constexpr u32 kMaxTrips = 32;
constexpr u32 kMaxFollowedIterations = 128;
constexpr i64 kMaxSlope = 1 << 20;

// A dword as a function of how far the first value lies from the start of its run.
struct Affine {
  u32 base = 0;
  i64 slope = 0;
};

class Executor {
 public:
  Executor(std::span<const BoundTerm> terms, std::span<const Known> values)
      : terms_(terms), values_(values), results_(values.size()), is_listed_(values.size()) {}

  // Lists what an iteration computes for this term. Fails if an input is not one exact value.
  bool include(u32 index) {
    if (is_listed_[index]) return true;
    is_listed_[index] = true;
    if (const std::optional<u32> value = values_[index].value()) {
      results_[index] = {*value};
      return true;
    }
    const BoundTerm& term = terms_[index];
    const bool is_exact = term.kind == Kind::State ||
                          (term.kind == Kind::Alu && !hw::info(term.op).approximate() &&
                           std::ranges::all_of(std::span(term.operands).first(term.terms_used()),
                                               [&](u32 operand) { return include(operand); }));
    body_.push_back(index);
    return is_exact;
  }

  std::optional<u32> most_trips(Range firsts, u32 next, u32 exits) {
    u32 most = 0;
    u32 followed = 0;
    for (i64 first = firsts.low; first <= firsts.high; first += reach_ + 1) {
      reach_ = firsts.high - first;
      Affine state{static_cast<u32>(first), 1};
      u32 trips = 0;
      do {
        if (++trips > kMaxTrips || ++followed > kMaxFollowedIterations) return std::nullopt;
        run_iteration(state);
        state = results_[next];
        keep_order(results_[exits], {}, false);
      } while (results_[exits].base == 0);
      most = std::max(most, trips);
    }
    return most;
  }

 private:
  void run_iteration(Affine state) {
    for (const u32 index : body_) {
      const BoundTerm& term = terms_[index];
      std::array<Affine, 3> in{};
      for (u32 i = 0; i < term.terms_used(); ++i) in[i] = results_[term.operands[i]];
      Affine result = term.kind == Kind::State ? state : execute(term.op, in[0], in[1], in[2]);
      if (std::abs(result.slope) > kMaxSlope) reach_ = 0;
      if (reach_ == 0) result.slope = 0;
      results_[index] = result;
    }
  }

  Affine execute(hw::AluOp op, Affine a, Affine b, Affine c) {
    const u32 base = hw::evaluate(op, a.base, b.base, c.base);
    switch (op) {
      case AddInt: return {base, a.slope + b.slope};
      case SubInt: return {base, a.slope - b.slope};
      case NotInt: return {base, -a.slope};
      case CndEInt:
      case CndGtInt:
      case CndGeInt: keep_order(a, {}, true); return hw::evaluate(op, a.base, 1, 0) != 0 ? b : c;
      case MinInt:
      case MaxInt: keep_order(a, b, true); return base == a.base ? a : b;
      case MinUint:
      case MaxUint: keep_order(a, b, false); return base == a.base ? a : b;
      case SetEInt:
      case SetNeInt:
      case SetGtInt:
      case SetGeInt: keep_order(a, b, true); return {base};
      case SetGtUint:
      case SetGeUint: keep_order(a, b, false); return {base};
      default:
        if (a.slope != 0 || b.slope != 0 || c.slope != 0) reach_ = 0;
        return {base};
    }
  }

  // Shortens the run until neither wraps round, and one stays below, at or above the other.
  void keep_order(Affine a, Affine b, bool is_signed) {
    const auto from_least = [&](Affine x) {
      const u32 height = is_signed ? x.base ^ 0x8000'0000 : x.base;
      if (x.slope != 0)
        reach_ = std::min(reach_, (x.slope > 0 ? ~height : height) / std::abs(x.slope));
      return i64{height};
    };
    const i64 gap = from_least(a) - from_least(b);
    const i64 drift = a.slope - b.slope;
    if (drift == 0) return;
    if (gap == 0) {
      reach_ = 0;
    } else if ((gap < 0) != (drift < 0)) {
      reach_ = std::min(reach_, (std::abs(gap) - 1) / std::abs(drift));
    }
  }

  std::span<const BoundTerm> terms_;
  std::span<const Known> values_;
  std::vector<Affine> results_;
  std::vector<bool> is_listed_;
  std::vector<u32> body_;
  i64 reach_ = 0;  // how many first values after the run's own start belong to it
};

}  // namespace

std::optional<u32> recurrence_trips(const BoundTerm& loop, std::span<const BoundTerm> terms,
                                    std::span<const Known> values) {
  const u32 next = loop.operands[1];
  const u32 exits = loop.operands[2];
  Executor executor(terms, values);
  if (!executor.include(next) || !executor.include(exits)) return std::nullopt;
  return executor.most_trips(values[loop.operands[0]].range(), next, exits);
}

}  // namespace r600cl::compiler
