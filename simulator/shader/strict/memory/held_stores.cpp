#include "simulator/shader/strict/memory/held_stores.h"

#include <cstring>

namespace r600cl::sim {
namespace {

constexpr size_t kMostHeld = 8;

}  // namespace

void HeldStores::hold(const Launch& launch, u32 number, const Store& store) {
  if (ring_.empty()) ring_.resize(kMostHeld);
  if (count_ == kMostHeld) carry_out_oldest(launch);
  Held& held = ring_[(first_ + count_++) % kMostHeld];
  held.number = number;
  held.step = &store.step;
  held.lanes = store.lanes;
  const hw::RatWrite& write = store.step.instruction;
  const size_t index_rows = launch.rats[store.step.rat].is_image ? held.index.size() : 1;
  const size_t data_rows =
      is_raw_store(write.op) ? std::bit_width(write.access.mask) : held.data.size();
  std::memcpy(held.index.data(), store.index, index_rows * sizeof(Row));
  std::memcpy(held.data.data(), store.data, data_rows * sizeof(Row));
}

void HeldStores::carry_out_through(const Launch& launch, u32 number) {
  while (count_ != 0 && ring_[first_].number <= number) carry_out_oldest(launch);
}

void HeldStores::carry_out_oldest(const Launch& launch) {
  const Held& held = ring_[first_];
  first_ = (first_ + 1) % kMostHeld;
  --count_;
  write_to_rat(launch, {*held.step, reinterpret_cast<const u32*>(held.index.data()),
                        reinterpret_cast<const u32*>(held.data.data()), held.lanes});
}

}  // namespace r600cl::sim
