#pragma once

#include <array>
#include <optional>
#include <vector>

#include "compiler/backend/machine/code/code.h"
#include "compiler/backend/machine/code/liveness.h"

namespace r600cl::backend::machine {

// Chooses channels while the code is scheduled. The fullest channel decides how many registers a
// kernel needs, and each has three read ports, so values are spread evenly, and away from those
// that they will be read with.
class Channels {
 public:
  Channels(Code& code, const Liveness& liveness, const std::vector<bool>& shares_location);

  // kAnyChannel until a value of that location has been defined.
  u8 of(Value value) const;
  Location location(Value value) const { return {code_.location(value).reg, of(value)}; }

  u32 live_in(u8 channel) const { return live_[channel]; }

  // The best among a mask of channels.
  u8 choose(Value value, u32 allowed) const;
  // The index of an operand whose channel the instruction reads more often than it has read ports.
  std::optional<u32> crowded_operand(const Instruction& instruction) const;
  // The value that matters more chooses first.
  u32 importance(Value value) const;

  void define(Value value, u8 channel);
  void release(Value value);

 private:
  Code& code_;
  const Liveness& liveness_;
  const std::vector<bool>& shares_location_;
  std::vector<u8> by_register_;
  std::array<i32, hw::kChannels> live_{};
  std::array<i32, hw::kChannels> live_variables_{};
};

}  // namespace r600cl::backend::machine
