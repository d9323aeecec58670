#include "runtime/core/memory/residency.h"

#include <algorithm>
#include <bit>

namespace r600cl::runtime {
namespace {

constexpr u64 bit(size_t device) { return u64{1} << device; }

}  // namespace

Residency::Spans::const_iterator Residency::span_at(u64 offset) const {
  return std::prev(spans_.upper_bound(offset));
}

std::vector<Residency::Missing> Residency::missing(const ByteRange& range, size_t device) const {
  std::vector<Missing> parts;
  const auto last = spans_.lower_bound(range.end);
  for (auto span = span_at(range.begin); span != last; ++span) {
    const u64 holders = span->second.devices;
    if (holders == 0 || (holders & bit(device)) != 0) continue;
    const auto next = std::next(span);
    const ByteRange part{std::max(range.begin, span->first),
                         next == last ? range.end : next->first};
    if (!parts.empty() && parts.back().range.end == part.begin &&
        (holders & bit(parts.back().source)) != 0) {
      parts.back().range.end = part.end;
    } else {
      parts.push_back({part, static_cast<size_t>(std::countr_zero(holders))});
    }
  }
  return parts;
}

void Residency::prepare(const ByteRange& range) {
  for (const u64 edge : {range.begin, range.end}) spans_.try_emplace(edge, span_at(edge)->second);
}

void Residency::written(const ByteRange& range, size_t device) {
  prepare(range);
  const auto first = spans_.find(range.begin);
  first->second = {.devices = bit(device), .written_at = ++time_};
  spans_.erase(std::next(first), spans_.find(range.end));
}

void Residency::copied(const ByteRange& range, size_t device) {
  prepare(range);
  for (auto span = spans_.find(range.begin); span->first < range.end; ++span) {
    span->second.devices |= bit(device);
  }
}

bool Residency::written_since(const ByteRange& range, u64 time) const {
  return std::any_of(span_at(range.begin), spans_.lower_bound(range.end),
                     [&](const auto& span) { return span.second.written_at > time; });
}

}  // namespace r600cl::runtime
