#include "simulator/shader/plan/layout.h"

namespace r600cl::sim {

Layout::Layout(Plan& plan) : plan_(plan) { take_rows(row::kFirstGpr + plan.gprs * hw::kChannels); }

Place Layout::gpr(u32 number) {
  if (number < plan_.gprs) return place_of_gpr(number);
  const auto [entry, is_new] = extra_gprs_.try_emplace(number);
  if (is_new) entry->second = take_rows(hw::kChannels);
  return entry->second;
}

Place Layout::constant(const Constant& constant) {
  const auto [entry, is_new] = constants_.try_emplace({constant.buffer, constant.value},
                                                      place_of_constant(plan_.constants.size()));
  if (is_new) plan_.constants.push_back(constant);
  return entry->second;
}

Place Layout::take_temporary() {
  if (free_.empty()) return take_rows(1);
  const Place place = free_.back();
  free_.pop_back();
  return place;
}

Place Layout::take_rows(u32 count) {
  return place_of_row(std::exchange(plan_.rows, plan_.rows + count));
}

}  // namespace r600cl::sim
