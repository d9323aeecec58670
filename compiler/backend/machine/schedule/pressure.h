// Register pressure while scheduling: how many values would be live at each position if all that is
// not yet scheduled followed in its present order. An instruction may overtake others only while
// that stays within the budget, so scheduling can always finish without exceeding it.
#pragma once

#include <vector>

#include "compiler/backend/machine/code/code.h"
#include "compiler/backend/machine/code/liveness.h"

namespace r600cl::backend::machine {

class Pressure {
 public:
  Pressure(const Code& code, const Liveness& liveness, u32 budget);

  bool is_done(u32 position) const { return done_[position]; }
  // The first position that is not scheduled.
  u32 front() const { return front_; }

  // How many more values are live after it than before.
  i32 growth(u32 position) const;
  // Whether `growth` more values may be live from now until that position.
  bool allows(u32 position, i32 growth);
  bool has_refused() const { return has_refused_; }

  // Appends to `dead` the values that are no longer needed.
  void schedule(u32 position, std::vector<Value>& dead);

 private:
  void add(u32 from, u32 to, i32 amount);

  const Code& code_;
  const Liveness& liveness_;
  const i32 budget_;
  std::vector<i32> live_;
  std::vector<i32> peaks_;  // the greatest of those from the front on, as far as has been asked
  std::vector<bool> done_;
  std::vector<u32> uses_left_;  // by value
  Lists<Value> loop_inputs_;    // by EndLoop: what only the loop keeps alive
  u32 front_ = 0;
  bool has_refused_ = false;
};

}  // namespace r600cl::backend::machine
