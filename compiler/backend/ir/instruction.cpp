#include "compiler/backend/ir/instruction.h"

#include <utility>

#include "support/types.h"

namespace r600cl::backend::ir {
namespace {

bool only_reads(hw::LdsOp op) { return op >= hw::LdsOp::ReadRet; }

Effects touching(Space space, Effect effect) {
  return space == Space::Local ? Effects{.local = effect} : Effects{.memory = effect};
}

}  // namespace

Effects effects_of(const Instruction& instruction) {
  return std::visit(
      Overloaded{
          [](const Fetch& fetch) {
            return Effects{.memory = fetch.invariant ? Effect::None : Effect::Reads};
          },
          [](const Rat&) { return Effects{.memory = Effect::Writes}; },
          [](const Lds& lds) {
            return Effects{.local = only_reads(lds.op) ? Effect::Reads : Effect::Writes};
          },
          [&](const Indexed&) {
            return Effects{.memory = instruction.results.empty() ? Effect::Writes : Effect::Reads};
          },
          [](const Clock&) { return Effects{.local = Effect::Reads}; },
          [](const Barrier&) { return Effects{Effect::Writes, Effect::Writes}; },
          [](const WaitAck&) { return Effects{.memory = Effect::Writes}; },
          [](const Fence&) { return Effects{Effect::Writes, Effect::Writes}; },
          [](const Load& load) {
            if (load.access.read_only) return Effects{};
            return touching(load.access.space,
                            load.access.is_volatile ? Effect::Writes : Effect::Reads);
          },
          [](const Store& store) { return touching(store.access.space, Effect::Writes); },
          [](const Atomic& atomic) { return touching(atomic.access.space, Effect::Writes); },
          [](const auto&) { return Effects{}; },
      },
      instruction.operation);
}

Access* access_of(Instruction& instruction) {
  return const_cast<Access*>(access_of(std::as_const(instruction)));
}

const Access* access_of(const Instruction& instruction) {
  if (const auto* load = instruction.as<Load>()) return &load->access;
  if (const auto* store = instruction.as<Store>()) return &store->access;
  if (const auto* atomic = instruction.as<Atomic>()) return &atomic->access;
  return nullptr;
}

bool is_arithmetic(const Instruction& instruction) {
  return instruction.is<Alu>() || instruction.is<WideAlu>();
}

bool is_poll(const Instruction& instruction) {
  const auto* fence = instruction.as<Fence>();
  return fence != nullptr && fence->polls;
}

bool is_abstract(const Instruction& instruction) {
  return access_of(instruction) != nullptr || instruction.is<Fence>() || instruction.is<Divide>();
}

}  // namespace r600cl::backend::ir
