// Which tickets have failed, and why. Not thread-safe.
#pragma once

#include <optional>
#include <vector>

#include "runtime/gpu/failure.h"

namespace r600cl::runtime {

class FailureLog {
 public:
  // A failure must be recorded even if the host has no memory left, so room for that many calls of
  // add() is made beforehand.
  void reserve(size_t additions);

  // Takes the place of earlier entries within the range, none of which may reach beyond it.
  void add(u64 first_ticket, u64 last_ticket, const Failure& failure) noexcept;

  std::optional<Failure> find(u64 ticket) const noexcept;

 private:
  struct Entry {
    u64 first = 0;
    u64 last = 0;
    Failure failure;
  };

  std::vector<Entry> entries_;  // in order
};

}  // namespace r600cl::runtime
