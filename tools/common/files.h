// Whole files, where "-" is standard input or output. Failures throw, with the name and the cause.
#pragma once

#include <string>
#include <string_view>

namespace r600cl::tool {

std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view contents);

}  // namespace r600cl::tool
