#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace r600cl {

// The items of a comma-separated list, without surrounding white space or empty items.
std::vector<std::string> split_list(std::string_view list);

// ASCII only, whatever the application's locale.
std::string lower_case(std::string_view text);

}  // namespace r600cl
