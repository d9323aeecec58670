#include "runtime/gpu/launch/launch_history.h"

#include <algorithm>
#include <bit>

namespace r600cl::runtime {
namespace {

using compiler::ParameterAssumption;
using compiler::TuningKey;

constexpr size_t kRemembered = 16;
// Below this, a product with a size or a stride has 24-bit factors.
constexpr u32 kModest = 1 << 22;
constexpr u32 kMaxAlignment = 16;

bool have_same_shape(const TuningKey& a, const TuningKey& b) {
  return a.disjoint == b.disjoint && a.local_bytes == b.local_bytes &&
         std::equal(a.assumptions.begin(), a.assumptions.begin() + kSizeDwords.size(),
                    b.assumptions.begin());
}

// Brings the match to the front, or puts a new entry there in place of the oldest.
template <class Entry, class Match>
Entry& recall(std::vector<Entry>& entries, const TuningKey& key, const Match& match) {
  auto found = std::ranges::find_if(entries, [&](const Entry& e) { return match(e.key, key); });
  if (found == entries.end()) {
    if (entries.size() < kRemembered) entries.emplace_back();
    found = entries.end() - 1;
    TuningKey reused = std::move(found->key);  // for its capacity
    reused = key;
    *found = {};
    found->key = std::move(reused);
  }
  std::rotate(entries.begin(), found, found + 1);
  return entries.front();
}

// Once a dword has had two values, it is expected to have any like them.
void widen(ParameterAssumption& assumed, u32 value) {
  if (assumed.min == value && assumed.max == value) return;
  const u32 multiples = assumed.min == assumed.max ? assumed.min : assumed.alignment;
  assumed = {.dword = assumed.dword,
             .max = std::max(assumed.max, value) <= kModest ? kModest : UINT32_MAX,
             .alignment = 1U << std::countr_zero(multiples | value | kMaxAlignment)};
}

}  // namespace

std::optional<TuningKey> LaunchHistory::note(const TuningKey& launch, bool wants_general) {
  if (builds_ == kMaxBuilds) return std::nullopt;
  Shape& shape = recall(shapes_, launch, have_same_shape);
  for (size_t i = kSizeDwords.size(); i < launch.assumptions.size(); ++i)
    widen(shape.key.assumptions[i], launch.assumptions[i].min);

  Repeated& repeated = recall(launches_, launch, std::equal_to());
  if (++repeated.count >= kRepeats && shape.exact_builds < kMaxExactBuilds) {
    ++builds_;
    ++shape.exact_builds;
    shape.count = 0;
    return launch;
  }
  if (wants_general && ++shape.count >= kRepeats && shape.general_builds < kMaxGeneralBuilds) {
    ++builds_;
    ++shape.general_builds;
    shape.count = 0;
    return shape.key;
  }
  return std::nullopt;
}

}  // namespace r600cl::runtime
