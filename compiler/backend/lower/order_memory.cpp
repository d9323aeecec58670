// Makes loads see the stores before them. Stores are asynchronous and never update the caches, so
// a load that may follow a store of its bytes bypasses the caches, and waits for that store to be
// acknowledged. So does a store that may overlap it, as their order is not known to be kept.
//
// A walk in program order knows which stores may have run, and which of those no wait has covered.
// What one trip of a loop leaves to the next is settled at the loop's end. Another work-item's
// stores count only after something that can order the two: a barrier, a fence, an atomic or a
// volatile access.
#include <algorithm>
#include <set>

#include "compiler/backend/analysis/addresses.h"
#include "compiler/backend/analysis/loops.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"
#include "compiler/backend/lower/passes.h"

namespace r600cl::backend {
namespace {

using ir::AtomicOp;

// Beyond this many accesses only their objects are remembered, which keeps the work linear.
constexpr size_t kMaxRemembered = 48;

struct Touch {
  Footprint place;
  bool writes = false;
  std::optional<AtomicOp> update;  // of an atomic that commutes with its like
  bool is_vague = false;           // stands for any bytes of its object
  bool on_each_trip = false;       // of the innermost loop around it
  u32 loop = 0;                    // which that is
  u32 number = 0;
};

class Touches {
 public:
  auto begin() const { return all_.begin(); }
  auto end() const { return all_.end(); }
  bool empty() const { return all_.empty(); }

  void add(const Touch& touch) {
    const auto covers = [&](const Touch& other) {
      return other.number == touch.number ||
             (other.is_vague && other.place.access.space == touch.place.access.space &&
              other.place.access.object == touch.place.access.object);
    };
    if (std::ranges::any_of(all_, covers)) return;
    all_.push_back(touch);
    if (all_.size() <= kMaxRemembered) return;
    all_.back().is_vague = true;
    all_.back().writes = true;
    all_.back().update.reset();
    all_.back().number = ~touch.number;
  }
  void add(const Touches& more) {
    for (const Touch& touch : more) add(touch);
  }

 private:
  std::vector<Touch> all_;
};

// By their objects and kinds alone.
bool may_interfere(const Touch& store, const Touch& later) {
  return may_share_object(store.place.access, later.place.access) &&
         !(store.update && store.update == later.update);
}

bool is_in_memory(const ir::Access* access) {
  return access != nullptr && !access->read_only &&
         (access->space == ir::Space::Global || access->space == ir::Space::Private);
}

bool synchronises(const ir::Instruction& instruction) {
  const auto* fence = instruction.as<ir::Fence>();
  const ir::Access* access = ir::access_of(instruction);
  if (access != nullptr) {
    return access->space == ir::Space::Global && !instruction.results.empty() &&
           (access->is_volatile || instruction.is<ir::Atomic>());
  }
  return instruction.is<ir::Barrier>() || (fence != nullptr && !fence->local_only);
}

class Orderer {
 public:
  explicit Orderer(ir::Function& function)
      : function_(function), values_(function), addresses_(values_) {
    std::set<u32> stored;
    std::set<u32> updated;
    ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
      const ir::Access* access = ir::access_of(instruction);
      if (!is_in_memory(access) || access->space != ir::Space::Global) return;
      (instruction.is<ir::Load>() ? loaded_ : written_).insert(access->object);
      if (instruction.is<ir::Atomic>() || access->is_volatile) shared_.insert(access->object);
      if (instruction.is<ir::Store>()) stored.insert(access->object);
      if (instruction.is<ir::Atomic>()) updated.insert(access->object);
    });
    // An atomic reads what a store has left, as a load does.
    std::ranges::set_intersection(stored, updated, std::inserter(loaded_, loaded_.end()));
  }

  Wishes run() {
    State state;
    Trip outside;
    region(function_.body, state, outside, false);
    for (ir::Loop* loop : waiting_loops_) {
      std::vector<ir::Instruction>& top = std::get<ir::Block>(loop->body.front()).instructions;
      top.insert(std::ranges::find_if(
                     top, [](const ir::Instruction& i) { return ir::effects_of(i).any(); }),
                 {ir::WaitAck{}, {}, {}});
    }
    return wishes_;
  }

 private:
  struct State {
    Touches done;     // stores that may have run
    Touches pending;  // those that no wait has covered
    bool has_synchronised = false;
    bool has_waited = false;  // on every way here from the top of the innermost loop
  };
  // What one trip of the innermost loop has met.
  struct Trip {
    u32 loop = 0;
    Touches stores;
    Touches early;  // accesses that no wait precedes
    bool fences_early = false;
    std::vector<std::pair<Touch, ir::Access*>> cached;
    Touches pending_at_breaks;
  };

  static bool names(const std::set<u32>& objects, const ir::Access& access) {
    if (access.space != ir::Space::Global || objects.empty()) return false;
    return access.object == ir::kAnyObject || objects.contains(access.object) ||
           objects.contains(ir::kAnyObject);
  }

  // Notes the stride that would keep two accesses apart, if their distance is a multiple of one.
  void wish(const Footprint& a, const Footprint& b, const Sum& distance) {
    constexpr u32 kMaxDistance = 1 << 28;
    if (distance.terms().size() != 1) return;
    const auto [term, multiple] = *distance.terms().begin();
    if (term.first != ir::literal(1) || !term.second.is_constant() ||
        multiple > kMaxDistance / 1024)
      return;
    ir::Assumption& wished = wishes_[term.second.bits];
    const auto needed = static_cast<u32>(std::clamp<i64>(a.end() - b.start(), 1, 256));
    wished.min = std::max(wished.min, divide_up(needed, multiple));
    wished.max = std::min(wished.max, kMaxDistance / multiple);
  }

  bool interferes(const Touch& store, const Touch& later) {
    if (!may_interfere(store, later)) return false;
    if (store.is_vague) return true;
    if (!addresses_.may_overlap(store.place, later.place)) return false;
    wish(store.place, later.place, addresses_.distance(store.place, later.place));
    return true;
  }

  Touch touch_of(const ir::Instruction& instruction, const Trip& trip, bool on_each_trip) {
    Touch touch{.place = Footprint(instruction),
                .writes = !instruction.is<ir::Load>(),
                .on_each_trip = on_each_trip,
                .loop = trip.loop,
                .number = ++numbers_};
    const auto* atomic = instruction.as<ir::Atomic>();
    if (atomic != nullptr && instruction.results.empty() && atomic->op < AtomicOp::Exchange) {
      touch.update = atomic->op == AtomicOp::Sub ? AtomicOp::Add : atomic->op;
    }
    return touch;
  }

  // Programs often pass data through global memory with a barrier that fences only local memory.
  bool must_wait(const ir::Instruction& instruction, const Touches& pending) const {
    return std::ranges::any_of(pending, [&](const Touch& store) {
      const ir::Access& access = store.place.access;
      return instruction.is<ir::Barrier>() ? names(loaded_, access)
                                           : access.space == ir::Space::Global;
    });
  }

  void visit(ir::Block& block, State& state, Trip& trip, bool on_each_trip) {
    std::vector<ir::Instruction> code = std::exchange(block.instructions, {});
    // Accesses are marked later through pointers, so the block must not move.
    block.instructions.reserve(2 * code.size());
    const auto wait = [&] {
      state.pending = {};
      state.has_waited = true;
    };
    for (const ir::Instruction& instruction : code) {
      std::optional<Touch> touch;
      if (is_in_memory(ir::access_of(instruction)))
        touch = touch_of(instruction, trip, on_each_trip);
      const auto meets = [&](const Touch& store) { return interferes(store, *touch); };
      const bool fences = !touch && synchronises(instruction);
      // A wait also keeps the loads on its two sides in order, as a barrier does by itself.
      const bool orders_loads =
          instruction.is<ir::Fence>() && fences && !shared_.empty() &&
          (&instruction == &code.back() || !(&instruction)[1].is<ir::Barrier>());
      if (touch ? std::ranges::any_of(state.pending, meets)
                : orders_loads || (fences && must_wait(instruction, state.pending))) {
        block.instructions.push_back({ir::WaitAck{}, {}, {}});
        wait();
      }
      if (!state.has_waited && touch) trip.early.add(*touch);
      if (!state.has_waited && fences)
        trip.fences_early |= !instruction.is<ir::Barrier>() || !loaded_.empty();
      ir::Access* access = ir::access_of(block.instructions.emplace_back(instruction));
      if (touch && touch->writes) {
        for (Touches* stores : {&state.done, &state.pending, &trip.stores}) stores->add(*touch);
        access->ordered = access->is_volatile && names(loaded_, *access);
        if (!instruction.results.empty()) wait();
      } else if (touch) {
        const bool may_be_others = state.has_synchronised || names(shared_, *access);
        access->ordered =
            (may_be_others && names(written_, *access)) || std::ranges::any_of(state.done, meets);
        if (!access->ordered) trip.cached.emplace_back(*touch, access);
      }
      state.has_synchronised |= synchronises(instruction);
    }
  }

  void visit(ir::If& branch, State& state, Trip& trip) {
    State other = state;
    region(branch.then_region, state, trip, false);
    region(branch.else_region, other, trip, false);
    state.done.add(other.done);
    state.pending.add(other.pending);
    state.has_synchronised |= other.has_synchronised;
    state.has_waited &= other.has_waited;
  }

  // Whether a store can meet an access of a later trip. An address that is used on each trip and
  // moves one way stays within its buffer, so it cannot come round again.
  bool meets_later(const Touch& store, const Touch& later, const ir::Loop& loop, u32 number,
                   const Varying& varying) {
    if (!may_interfere(store, later)) return false;
    const Footprint& a = store.place;
    const Footprint& b = later.place;
    if (store.is_vague || later.is_vague) return true;
    const auto varies = [&](const Sum& sum) {
      return std::ranges::any_of(sum.terms(), [&](const auto& entry) {
        return varying.contains(entry.first.first) || varying.contains(entry.first.second);
      });
    };
    const Sum apart = addresses_.distance(a, b);
    if (varies(apart)) return true;
    if (!varies(addresses_.sum_of(a.base))) return addresses_.may_overlap(a, b);

    // The base is a phi and what does not vary.
    const auto phi = std::ranges::find_if(loop.phis, [&](const ir::Loop::Phi& p) {
      return !varies(Sum(addresses_.sum_of(a.base)).add(Sum(p.result), -1));
    });
    if (phi == loop.phis.end()) return true;
    const Sum step = Sum(addresses_.sum_of(phi->next)).add(Sum(phi->result), -1);
    if (varies(step)) return true;
    const Range steps = addresses_.range_of(step);
    const Range next = addresses_.range_of(Sum(apart).add(step));
    const auto is_regular = [&](const Touch& touch) {
      return touch.on_each_trip && touch.loop == number;
    };
    const i64 reach = std::max(-steps.low, steps.high);
    const bool cannot_return = is_regular(store) || is_regular(later) ||
                               (loop.max_trips != 0 && reach * loop.max_trips < i64{1} << 31);
    const bool moves_on = (steps.low > 0 && next.low + b.start() >= a.end()) ||
                          (steps.high < 0 && next.high + b.end() <= a.start());
    if (!moves_on) wish(a, b, step);
    return !cannot_return || !moves_on;
  }

  void visit(ir::Loop& loop, State& state, Trip& around) {
    if (loop.body.empty() || !std::holds_alternative<ir::Block>(loop.body.front())) {
      loop.body.emplace(loop.body.begin(), ir::Block{});
    }
    Trip trip{.loop = ++numbers_};
    const bool had_waited = std::exchange(state.has_waited, false);
    region(loop.body, state, trip, true);

    const Varying varying(loop);
    const auto any_meets = [&](const Touches& stores, const Touch& later) {
      return std::ranges::any_of(stores, [&](const Touch& store) {
        return meets_later(store, later, loop, trip.loop, varying);
      });
    };
    for (const auto& [touch, access] : trip.cached) {
      access->ordered =
          (state.has_synchronised && names(written_, *access)) || any_meets(trip.stores, touch);
      if (!access->ordered) around.cached.emplace_back(touch, access);
    }
    Touches carried;
    for (const Touch& store : state.pending) {
      if (store.is_vague || store.number > trip.loop) carried.add(store);
    }
    const bool waits = (trip.fences_early && must_wait({ir::Fence{}, {}, {}}, carried)) ||
                       std::ranges::any_of(trip.early, [&](const Touch& later) {
                         return any_meets(carried, later);
                       });
    if (waits) waiting_loops_.push_back(&loop);
    state.pending = trip.pending_at_breaks;
    if (!waits) state.pending.add(carried);
    state.has_waited = had_waited;
    around.stores.add(trip.stores);
    if (!had_waited && !waits) {
      around.early.add(trip.early);
      around.fences_early |= trip.fences_early;
    }
  }

  void region(ir::Region& nodes, State& state, Trip& trip, bool on_each_trip) {
    for (ir::Node& node : nodes) {
      std::visit(Overloaded{[&](ir::Block& block) { visit(block, state, trip, on_each_trip); },
                            [&](ir::Break&) { trip.pending_at_breaks.add(state.pending); },
                            [&](auto& part) { visit(part, state, trip); }},
                 node);
    }
  }

  ir::Function& function_;
  Values values_;
  Addresses addresses_;
  Wishes wishes_;
  std::set<u32> loaded_;  // global objects
  std::set<u32> written_;
  std::set<u32> shared_;  // with atomic or volatile accesses
  std::vector<ir::Loop*> waiting_loops_;
  u32 numbers_ = 0;
};

bool waits(const ir::Instruction& instruction) {
  const auto* atomic = instruction.as<ir::Atomic>();
  return instruction.is<ir::WaitAck>() ||
         (atomic != nullptr && atomic->access.space == ir::Space::Global &&
          !instruction.results.empty());
}

// Stores ask for an acknowledgement only if a wait can follow. Returns whether one can follow the
// region's start.
bool acknowledge(ir::Region& region, bool wait_follows) {
  for (auto node = region.rbegin(); node != region.rend(); ++node) {
    if (auto* block = std::get_if<ir::Block>(&*node)) {
      for (auto i = block->instructions.rbegin(); i != block->instructions.rend(); ++i) {
        wait_follows |= waits(*i);
        if (is_in_memory(ir::access_of(*i)) && !i->is<ir::Load>())
          ir::access_of(*i)->ordered |= wait_follows;
      }
    } else if (auto* loop = std::get_if<ir::Loop>(&*node)) {
      ir::for_each_instruction(loop->body,
                               [&](const ir::Instruction& i) { wait_follows |= waits(i); });
    }
    const bool after = wait_follows;
    ir::for_each_child(*node,
                       [&](ir::Region& child) { wait_follows |= acknowledge(child, after); });
  }
  return wait_follows;
}

}  // namespace

Wishes order_memory(ir::Function& function) {
  Wishes wishes = Orderer(function).run();
  acknowledge(function.body, false);
  return wishes;
}

}  // namespace r600cl::backend
