#include "tests/compiler/machine/random_function.h"

#include <random>

#include "compiler/abi/abi.h"
#include "compiler/backend/ir/builder.h"

namespace r600cl::test {
namespace {

using namespace backend::ir;
using enum hw::AluOp;
using hw::LdsOp;
using hw::RatOp;

class Writer {
 public:
  Writer(u32 seed, const hw::Chip& chip) : random_(seed), chip_(chip) {}

  Function write(u32 size) {
    reach_ = one_of({4, 12, 40, 400});
    max_phis_ = one_of({2, 6, 12, 70});
    alu_share_ = one_of({50, 75, 95});
    constants_ = one_of({32U, 32U, kConstantDwords});
    has_doubles_ = hw::has_doubles(chip_) && below(3) != 0;
    const auto input = [&](Input::Source source, u8 dimension) {
      return visible_.emplace_back(builder().emit(Input{source, dimension}, {}, 1)[0]);
    };
    const Operand x = input(Input::Source::LocalId, 0);
    const Operand y = input(Input::Source::LocalId, 1);
    const Operand group = input(Input::Source::GroupId, 0);
    const Operand item = alu(MulAddUint24, {y, literal(kWorkGroupSize[0]), x});
    own_local_ = alu(MulUint24, {item, literal(kOwnDwords)});
    own_ = alu(MulAddUint24, {group, literal(kGroupItems * kOwnDwords), own_local_});
    statements(size);
    store(fold(visible_.size() - std::min<size_t>(visible_.size(), 2 * reach_)), 1);
    return std::move(function_);
  }

 private:
  Builder builder() { return {function_, *region_}; }
  u32 below(size_t limit) { return random_() % limit; }
  template <typename T>
  T one_of(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  Operand alu(hw::AluOp op, const Operands& operands) {
    return builder().emit(Alu{op}, operands, 1)[0];
  }
  void keep(const Results& results) {
    for (const Value result : results) visible_.emplace_back(result);
  }

  Operand any() {
    switch (below(12)) {
      case 0: return literal(one_of<u32>({0, 1, 0xFFFFFFFF, below(32), below(1 << 31)}));
      case 1: return constant(below(constants_));
      default:
        return visible_[visible_.size() - 1 - below(std::min<size_t>(reach_, visible_.size()))];
    }
  }

  // Depends on all that is visible from `first` on, so that it all stays live.
  Operand fold(size_t first) {
    Operand sum = any();
    for (size_t i = first; i < visible_.size(); ++i) {
      sum = alu(one_of({AddInt, AddInt, SubInt, XorInt}), {sum, visible_[i]});
    }
    return sum;
  }

  // Small whole numbers, which cannot become a NaN with a payload to disagree on.
  Operand any_float(bool may_abs) {
    if (below(4) == 0) return float_literal(one_of({-1.0F, -0.5F, 0.5F, 1.0F, 3.0F}));
    Operand number = alu(Ubyte0Flt, {any()});
    number.abs = may_abs && below(3) == 0;
    number.neg = below(3) == 0;
    return number;
  }

  // A low and a high dword, from any channels. It is far too small to become a NaN.
  std::array<Operand, 2> any_double(u32 depth, bool may_abs) {
    std::array number{
        any(), below(4) == 0 ? literal(below(1 << 30)) : alu(AndInt, {any(), literal(0xBFFFFFFF)})};
    if (depth != 0 && below(2) == 0) {
      const Results results = on_doubles(one_of({Add64, Add64, Mul64, Fma64, Max64}), depth - 1);
      number = {results[0], results[1]};
    }
    number[1].abs = may_abs && below(4) == 0;
    number[1].neg = below(4) == 0;
    return number;
  }

  Results on_doubles(hw::AluOp op, u32 depth) {
    Operands operands;
    while (operands.size() + 1 < hw::operand_dwords(op)) {
      for (const Operand dword : any_double(depth, op != Fma64)) operands.push_back(dword);
    }
    if (op == Ldexp64) operands.push_back(any());
    if (op == Flt32ToFlt64) operands.push_back(any_float(true));
    return builder().emit(WideAlu{op}, operands, hw::result_dwords(op));
  }

  void doubles() {
    if (below(16) != 0) {
      return keep(on_doubles(one_of({Add64, Add64, Mul64, Fma64, Fma64, Min64, Fract64, Ldexp64,
                                     Frexp64, SetGt64, SetNe64, Flt64ToFlt32, Flt32ToFlt64}),
                             2));
    }
    // Of about 3. The shift hides the error of the approximation.
    const Operand rough =
        builder().emit(WideAlu{one_of({Recip64, Sqrt64})}, {any(), literal(0x40080000)}, 1)[0];
    visible_.push_back(alu(LshrInt, {rough, literal(8)}));
  }

  Operand arithmetic() {
    switch (below(16)) {
      case 0: return alu(MulAddIeee, {any_float(false), any_float(false), any_float(false)});
      case 1: return alu(one_of({Add, MulIeee, SetGtDx10}), {any_float(true), any_float(true)});
      // Rounding hides the error of the approximation.
      case 2: return alu(Rndne, {alu(SqrtIeee, {alu(Ubyte1Flt, {any()})})});
      case 3: return alu(one_of({Mov, Mov, NotInt, BfrevInt, BcntInt, UintToFlt}), {any()});
      case 4: return alu(one_of({MulLoInt, MulHiUint, MulUint24, MaxInt, MinUint}), {any(), any()});
      case 5:
      case 6:
      case 7:
        return alu(one_of({BfiInt, BitAlignInt, CndGeInt, MulAddUint24}), {any(), any(), any()});
      default: return alu(one_of({AddInt, AddInt, SubInt, XorInt, XorInt, OrInt}), {any(), any()});
    }
  }

  // Of `dwords` of the work-item's own, counted from `base`.
  Operand own_index(Operand base, u32 part, u32 dwords) {
    const Operand within = alu(AndInt, {any(), literal(kOwnDwords - dwords)});
    return builder().add(alu(AddInt, {base, within}), literal(part * kPartDwords));
  }

  void fetch() {
    const auto bytes = one_of<u8>({1, 2, 4, 4});
    const u32 count = one_of({1, 1, 2, bytes == 4 ? 3 : 2, 4});
    const Operand address = below(8) == 0 ? literal(64) : alu(AndInt, {any(), literal(0xFF0)});
    const Fetch from{compiler::kSlabResource, bytes, bytes < 4 && below(2) == 0, true,
                     static_cast<u16>(16 * below(8))};
    keep(builder().emit(from, {address}, count));
  }

  void fetch_own() {
    const u32 count = one_of({1, 2, 4});
    const Operand address = builder().shift_left(own_index(own_, 1, count), 2);
    builder().emit(WaitAck{}, {});
    keep(builder().emit(Fetch{compiler::kUncachedSlabResource}, {address}, count));
  }

  void store(Operand first, u32 count) {
    Operands operands{own_index(own_, 1, count), first};
    while (operands.size() <= count) operands.push_back(any());
    const RatOp op = chip_.is_cayman() ? RatOp::StoreDword : RatOp::StoreRaw;
    builder().emit(WaitAck{}, {});
    builder().emit(Rat{op, compiler::kSlabRat, true, true}, operands);
  }

  // These commute, so they need no wait between them.
  void atomics() {
    for (u32 i = below(4); i > 0; --i) {
      builder().emit(Rat{RatOp::Add, compiler::kSlabRat, false, true},
                     {own_index(own_, 2, 1), any()});
    }
    if (below(2) == 0) return;
    builder().emit(WaitAck{}, {});
    keep(builder().emit(Rat{RatOp::AddRtn}, {own_index(own_, 2, 1), any()}, 1));
  }

  void local() {
    for (u32 i = below(4); i < 4; ++i) {
      const LdsOp op = one_of({LdsOp::ReadRet, LdsOp::ReadRet, LdsOp::Write, LdsOp::AddRet});
      Operands operands{builder().shift_left(own_index(own_local_, 0, 1), 2)};
      if (op != LdsOp::ReadRet) operands.push_back(any());
      if (!local_is_defined_) define_local();
      if (local_is_defined_) keep(builder().emit(Lds{op}, operands, hw::returns(op) ? 1 : 0));
    }
  }

  void define_local() {
    if (depth_ != 0) return;
    for (u32 i = 0; i < kOwnDwords; ++i) {
      const Operand address = alu(MulAddUint24, {own_local_, literal(4), literal(4 * i)});
      builder().emit(Lds{LdsOp::Write}, {address, any()});
    }
    local_is_defined_ = true;
  }

  Operand truth(u32 depth) {
    Operand result = builder().test(comparison());
    if (depth != 0 && below(2) == 0) {
      const Operand other = below(4) == 0 ? any() : truth(depth - 1);
      result = below(4) == 0 ? alu(CndEInt, below(2) == 0 ? Operands{result, other, kFalse}
                                                          : Operands{result, kFalse, other})
                             : alu(one_of({AndInt, OrInt, XorInt}), {result, other});
    }
    if (below(8) == 0) result = alu(NotInt, {result});
    if (below(8) == 0) visible_.push_back(result);
    return result;
  }

  Condition condition() {
    return below(2) == 0 ? comparison()
                         : Condition{one_of({SetEInt, SetNeInt}), {truth(2), kFalse}};
  }

  Condition comparison() {
    if (below(8) == 0) return {one_of({SetGtDx10, SetNeDx10}), {any_float(true), any_float(true)}};
    return {one_of({SetGtInt, SetGeUint, SetGtUint, SetNeInt, SetEInt}), {any(), any()}};
  }

  // Values that `fill` defines are visible only while it runs.
  void inside(Region& region, const std::function<void()>& fill) {
    Region* const outer = std::exchange(region_, &region);
    const size_t scope = visible_.size();
    ++depth_;
    fill();
    --depth_;
    visible_.resize(scope);
    region_ = outer;
  }

  void branch(u32 size) {
    If node{.condition = condition()};
    node.phis.resize(below(max_phis_));
    inside(node.then_region, [&] {
      statements(below(size));
      for (If::Phi& phi : node.phis) phi.then_value = any();
    });
    inside(node.else_region, [&] {
      statements(below(2) * below(size));
      for (If::Phi& phi : node.phis) phi.else_value = any();
    });
    const If::Phi partial{function_.new_value(), any(), kUndefined};
    for (If::Phi& phi : node.phis) visible_.emplace_back(phi.result = function_.new_value());
    const Condition test = node.condition;
    const bool has_partial = below(4) == 0;
    if (has_partial) node.phis.push_back(partial);
    append(*region_, std::move(node));
    if (has_partial) {
      const Operand taken = alu(test.compare, {test.operands[0], test.operands[1]});
      visible_.push_back(alu(CndEInt, {taken, any(), partial.result}));
    }
  }

  void loop(u32 size) {
    Loop node;
    const Operand trips = alu(AndInt, {any(), literal(3)});
    node.phis.push_back({function_.new_value(), literal(0), {}});
    for (u32 i = below(max_phis_); i > 0; --i) {
      node.phis.push_back({function_.new_value(), any(), {}});
    }
    for (u32 i = below(max_phis_); i > 0; --i) node.results.push_back(function_.new_value());
    const auto leave = [&](const Condition& test) {
      Break exit{test, {}};
      while (exit.values.size() < node.results.size()) exit.values.push_back(any());
      append(*region_, std::move(exit));
    };
    inside(node.body, [&] {
      for (const Loop::Phi& phi : node.phis) visible_.emplace_back(phi.result);
      const Operand trip = node.phis[0].result;
      const Operand next = alu(AddInt, {trip, literal(1)});
      statements(below(2) * below(size));
      if (below(3) == 0) leave(condition());
      statements(below(size));
      leave({SetGeUint, {one_of({trip, next}), trips}});
      statements(below(2) * below(size));
      for (Loop::Phi& phi : node.phis) phi.next = any();
      node.phis[0].next = next;
    });
    visible_.insert(visible_.end(), node.results.begin(), node.results.end());
    append(*region_, std::move(node));
  }

  void statements(u32 size) {
    for (const u32 end = function_.value_count + size; function_.value_count < end;) {
      const u32 left = end - function_.value_count;
      if (has_doubles_ && below(4) == 0) {
        doubles();
        continue;
      }
      if (below(100) < alu_share_) {
        visible_.push_back(arithmetic());
        continue;
      }
      switch (below(depth_ < 5 ? 12 : 8)) {
        case 0: fetch_own(); break;
        case 1: store(fold(visible_.size() - 3), one_of({1, 2, 4})); break;
        case 2: atomics(); break;
        case 3:
        case 4: local(); break;
        case 5:
        case 6:
        case 7: fetch(); break;
        case 8: loop(1 + left / 3); break;
        case 9:
          if (depth_ == 0) builder().emit(Barrier{}, {});
          break;
        default: branch(1 + left / 2);
      }
    }
  }

  std::mt19937 random_;
  const hw::Chip& chip_;
  Function function_;
  Region* region_ = &function_.body;
  std::vector<Operand> visible_;
  u32 depth_ = 0;
  Operand own_;        // the first of the work-item's dwords in a part of the slab
  Operand own_local_;  // and in local memory
  bool local_is_defined_ = false;

  u32 reach_ = 0;  // how far back an operand may come from, which sets the register pressure
  u32 max_phis_ = 0;
  u32 alu_share_ = 0;  // in hundredths
  u32 constants_ = 0;
  bool has_doubles_ = false;
};

}  // namespace

Function random_function(u32 seed, const hw::Chip& chip, u32 size) {
  return Writer(seed, chip).write(size);
}

}  // namespace r600cl::test
