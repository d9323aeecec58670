// Gives out the places of a plan's registers, temporaries and constants.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "simulator/shader/plan/plan.h"

namespace r600cl::sim {

class Layout {
 public:
  explicit Layout(Plan& plan);

  // Channel x of a register. One beyond NUM_GPRS gets rows too: it is a clause temporary, or the
  // rule against it is switched off.
  Place gpr(u32 number);
  Place row(u32 number, u32 channel) { return gpr(number) + place_of_row(channel); }

  Place constant(const Constant& constant);

  // Temporaries are shared by all clauses, and the last one freed is taken first, so that a few
  // rows stay in the host's cache.
  Place take_temporary();
  void free_temporary(Place place) { free_.push_back(place); }

 private:
  Place take_rows(u32 count);

  Plan& plan_;
  std::map<u32, Place> extra_gprs_;
  std::map<std::pair<u32, u32>, Place> constants_;
  std::vector<Place> free_;
};

}  // namespace r600cl::sim
