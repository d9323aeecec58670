#pragma once

#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "support/types.h"

namespace r600cl::backend::machine {

// A list for each number below a count, all in one array.
template <typename T>
class Lists {
 public:
  using Entries = std::vector<std::pair<u32, T>>;

  Lists() = default;
  // Each list keeps the order of its entries.
  Lists(u32 count, const Entries& entries) : starts_(count + 2), items_(entries.size()) {
    for (const auto& entry : entries) ++starts_[entry.first + 2];
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    for (const auto& [list, item] : entries) items_[starts_[list + 1]++] = item;
  }

  std::span<const T> operator[](u32 list) const {
    return std::span(items_).subspan(starts_[list], starts_[list + 1] - starts_[list]);
  }

 private:
  std::vector<u32> starts_;
  std::vector<T> items_;
};

}  // namespace r600cl::backend::machine
