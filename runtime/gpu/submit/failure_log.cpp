#include "runtime/gpu/submit/failure_log.h"

#include <algorithm>

namespace r600cl::runtime {

void FailureLog::reserve(size_t additions) {
  if (entries_.capacity() - entries_.size() < additions)
    entries_.reserve(2 * entries_.size() + additions);
}

void FailureLog::add(u64 first_ticket, u64 last_ticket, const Failure& failure) noexcept {
  const auto place =
      entries_.erase(std::ranges::lower_bound(entries_, first_ticket, {}, &Entry::last),
                     std::ranges::upper_bound(entries_, last_ticket, {}, &Entry::first));
  entries_.insert(place, {first_ticket, last_ticket, failure});
}

std::optional<Failure> FailureLog::find(u64 ticket) const noexcept {
  const auto entry = std::ranges::lower_bound(entries_, ticket, {}, &Entry::last);
  if (entry == entries_.end() || entry->first > ticket) return std::nullopt;
  return entry->failure;
}

}  // namespace r600cl::runtime
