// The statements of a random kernel, with their branches and barriers.
#include "tests/compiler/ir/random_kernel.h"

#include <algorithm>

#include "compiler/backend/ir/header.h"
#include "tests/compiler/ir/random_loops.h"

namespace r600cl::test {
namespace {

using namespace backend::ir;
using namespace signature;
using enum hw::AluOp;
namespace header = backend::header;

class Writer {
 public:
  explicit Writer(u32 seed) : random_(seed), has_doubles_(seed % 4 == 0) {}

  Function write() {
    assume();
    start();
    statements(2 + random_.below(random_.pick({4, 16})));
    for (u32 i = 0; i < 3; ++i) memory_.load(memory_.pointer());
    const Pointer result = memory_.buffer(Restricted);
    draft_.b().emit(Store{result.access}, {result.address, draft_.digest()});
    return std::move(draft_.function);
  }

 private:
  void assume() {
    auto& assumed = draft_.function.assumptions;
    for (u32 dword = Dword::Input; dword < FirstNumber; ++dword) assumed[dword].alignment = 256;
    for (u32 dword = FirstNumber; dword < Stride; ++dword) {
      if (random_.one_in(3)) continue;
      const u32 alignment = random_.pick({1, 1, 2, 16});
      const auto [min, max] =
          std::minmax({random_.number() & -alignment, random_.number() & -alignment});
      assumed[dword] = {random_.one_in(2) ? 0 : min, max, alignment};
    }
    if (random_.one_in(3)) assumed[Stride] = {4 * random_.below(4), kStrides.max, 4};
    if (random_.one_in(3)) assumed[Count] = {1, 1 + random_.below(kCounts.max)};
  }

  void start() {
    using Source = backend::ir::Input::Source;
    const Operand x = input_of(draft_.function, {Source::LocalId, 0});
    const Operand y = input_of(draft_.function, {Source::LocalId, 1});
    const Operand group = input_of(draft_.function, {Source::GroupId, 0});
    own_window_ = draft_.b().add(draft_.b().multiply(y, header::local_size(0)), x);
    draft_.scope.window = own_window_;
    const Operand first_window = draft_.b().multiply(group, literal(kGroupWindows));
    draft_.scope.values = {x, draft_.b().add(first_window, draft_.scope.window)};
    for (u32 dword = FirstNumber; dword < Stride; ++dword)
      draft_.scope.values.push_back(constant(dword));
    memory_.start(first_window);
  }

  // A default, and then perhaps something else.
  void overwrite(const Pointer& to) {
    const Access access = memory_.elements_at(to).front();
    draft_.b().emit(Store{access}, {to.address, draft_.any()});
    statements(random_.below(2));
    If node{.condition = draft_.arithmetic().condition()};
    draft_.inside(node.then_region, false,
                  [&] { draft_.b().emit(Store{access}, {to.address, draft_.any()}); });
    append(*draft_.scope.region, std::move(node));
  }

  void access() {
    const Pointer place = memory_.pointer();
    if (!place.is_writable || random_.one_in(2)) return memory_.load(place);
    if (random_.one_in(8)) return overwrite(place);
    const bool allows_atomics = place.access.space != Space::Private && place.access.alignment >= 4;
    return allows_atomics && random_.one_in(6) ? memory_.atomic(place) : memory_.store(place);
  }

  // As at the edge of a tile. Where a check fails, the address is wild.
  void bounds_checks() {
    for (u32 i = 2 + random_.below(2); i > 0; --i) {
      const Operand index =
          draft_.b().bit_and(draft_.any(), literal(random_.pick({0xF, 0x100003, 0x4000007})));
      const u32 limit = 1 + random_.below(8);
      draft_.branch({SetGtUint, {literal(limit), index}}, false, [&] {
        Pointer from = memory_.buffer(Dword::Input);
        from.address = draft_.b().add(from.address, draft_.b().shift_left(index, 4));
        memory_.load(from);
        if (!random_.one_in(4)) memory_.store(memory_.buffer(Restricted));
      });
    }
  }

  // Deeper than the hardware's stack, of loops that make one iteration and ifs that are taken.
  void nest(u32 levels) {
    if (levels == 0) return statements(3);
    const Condition holds{SetNeInt, {constant(Bias), literal(levels)}};
    const u32 depth = draft_.scope.depth;
    const auto fill = [&] {
      draft_.scope.depth = depth;
      nest(levels - 1);
      if (random_.one_in(12)) statements(1);
      return holds;
    };
    if (random_.one_in(8)) return draft_.branch(holds, false, fill);
    draft_.loop({}, true, [&](Loop&) { return fill(); });
  }

  void barrier() {
    draft_.b().emit(Fence{}, {});
    draft_.b().emit(Barrier{}, {});
  }

  // That takes barriers. And there is one spare window, so none lies beyond the next.
  bool may_reach_next_window() const {
    return draft_.scope.is_uniform && draft_.scope.window == own_window_;
  }

  void use_next_window() {
    draft_.scope.window = draft_.b().add(own_window_, literal(1));
    const std::vector<Pointer> own_pointers = std::exchange(draft_.scope.pointers, {});
    barrier();
    for (u32 i = 1 + random_.below(3); i > 0; --i) access();
    barrier();
    draft_.scope.window = own_window_;
    draft_.scope.pointers = own_pointers;
  }

  // Only the barrier says that the last load depends on the store.
  void pass_to_next_item() {
    const Pointer own =
        memory_.has_local() && random_.one_in(2) ? memory_.local() : memory_.buffer(SecondOutput);
    const auto at = [&](u32 offset) {
      return Access{.space = own.access.space, .offset = offset, .object = own.access.object};
    };
    const u32 next = own.access.space == Space::Local ? kLocalWindowBytes : kWindowBytes;
    barrier();
    Access passed = at(next + 4);
    passed.is_volatile = random_.one_in(2);  // so that it stays before the load
    draft_.b().emit(Store{passed}, {own.address, draft_.any()});
    draft_.keep(draft_.b().emit(Load{at(0)}, {own.address}, 1)[0]);
    barrier();
    draft_.keep(draft_.b().emit(Load{at(4)}, {own.address}, 1)[0]);
  }

  // All of a work-group take the same arm, though the compiler cannot always tell.
  void uniform_branch() {
    const Condition condition = random_.one_in(2)
                                    ? Condition{SetGtUint, {constant(Bias), draft_.scope.window}}
                                    : Condition{SetGtUint, {constant(Count), literal(3)}};
    const auto fill = [&] {
      statements(random_.below(3));
      if (may_reach_next_window()) use_next_window();
      statements(random_.below(3));
    };
    draft_.branch(condition, random_.one_in(2), fill, true);
  }

  // Shaped like a lock, though it ends by itself.
  void busy_wait() {
    const Pointer lock = memory_.buffer(FirstOutput);
    draft_.loop({.phis = {{draft_.function.new_value(), kFalse, {}}}}, false, [&](Loop& node) {
      draft_.keep(
          draft_.b().emit(Atomic{lock.access, AtomicOp::Xor}, {lock.address, draft_.any()}, 1)[0]);
      draft_.b().emit(Fence{.polls = true}, {});
      node.phis[0].next = draft_.b().add(node.phis[0].result, literal(1));
      return Condition{SetGtUint,
                       {node.phis[0].next, draft_.b().bit_and(draft_.any(), literal(3))}};
    });
    statements(random_.below(3));
    draft_.b().emit(Atomic{lock.access, AtomicOp::Exchange}, {lock.address, draft_.any()});
  }

  void control_flow() {
    switch (random_.below(14)) {
      case 13: return busy_wait();
      case 12: return uniform_branch();
      case 0: return bounds_checks();
      case 1: return loops_.converging_loop();
      case 2:
      case 3:
      case 4: return loops_.exact_loop();
      case 5:
      case 6:
      case 7: return loops_.guarded_loop();
      default:
        if (random_.one_in(7) && !std::exchange(has_nest_, true))
          return nest(45 + random_.below(30));
        draft_.branch(draft_.arithmetic().condition(), random_.one_in(2),
                      [&] { statements(random_.below(5)); });
    }
  }

  void statements(u32 count) {
    for (; count > 0; --count) {
      if (draft_.scope.depth < 3 && random_.one_in(4 + 2 * draft_.scope.depth)) {
        control_flow();
      } else if (random_.below(100) < memory_.share()) {
        const u32 roll = random_.below(12);
        if (roll == 0) {
          memory_.update_counter();
        } else if (roll == 1 && may_reach_next_window()) {
          random_.one_in(2) ? use_next_window() : pass_to_next_item();
        } else {
          access();
        }
      } else if (has_doubles_ && random_.one_in(4)) {
        draft_.keep(draft_.arithmetic().through_doubles());
      } else if (random_.one_in(5)) {
        draft_.keep(random_.one_in(3) ? draft_.arithmetic().quotient()
                                      : draft_.arithmetic().floating());
      } else {
        for (u32 i = random_.below(4); i > 0; --i)
          draft_.scope.values.push_back(draft_.arithmetic().integer());
        draft_.keep(draft_.arithmetic().integer());
      }
    }
  }

  RandomSource random_;
  bool has_doubles_;
  KernelDraft draft_{random_};
  RandomMemory memory_{random_, draft_};
  RandomLoops loops_{random_, draft_, memory_, [this](u32 count) { statements(count); }};
  Operand own_window_;
  bool has_nest_ = false;
};

}  // namespace

Function random_kernel(u32 seed) { return Writer(seed).write(); }

}  // namespace r600cl::test
