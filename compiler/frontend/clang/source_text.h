#pragma once

#include <string>
#include <string_view>

namespace r600cl::frontend {

// The program in a source as applications hand it over: files, one after another, each perhaps with
// a byte-order mark before it and a counted NUL after it. UTF-16 with its mark becomes UTF-8.
std::string clean_source(std::string_view source);

}  // namespace r600cl::frontend
