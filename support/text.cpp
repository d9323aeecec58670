#include "support/text.h"

#include <algorithm>

namespace r600cl {

std::vector<std::string> split_list(std::string_view list) {
  constexpr std::string_view kSpace = " \t\r\n";
  std::vector<std::string> items;
  while (!list.empty()) {
    const std::string_view item = list.substr(0, list.find(','));
    list.remove_prefix(std::min(item.size() + 1, list.size()));
    if (const size_t first = item.find_first_not_of(kSpace); first != std::string_view::npos) {
      items.emplace_back(item.substr(first, item.find_last_not_of(kSpace) - first + 1));
    }
  }
  return items;
}

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) {
    if (letter >= 'A' && letter <= 'Z') letter = static_cast<char>(letter - 'A' + 'a');
  }
  return lower;
}

}  // namespace r600cl
