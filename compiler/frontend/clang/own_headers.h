// The headers that every source includes. They lie in a folder that only Clang sees.
#pragma once

#include <string>
#include <string_view>

namespace r600cl::frontend {

inline constexpr std::string_view kOwnDirectory = "/<r600cl>";

// The files there.
inline constexpr std::string_view kClangHeader = "opencl-c-base.h";
inline constexpr std::string_view kPrelude = "r600cl-prelude.h";
inline constexpr std::string_view kHeaderFolder = "headers";  // those given to clCompileProgram

std::string own_path(std::string_view name);

// Changed to declare printf in every version, but under a name of ours (see extensions.cpp).
std::string clang_header_text();
std::string prelude_text();

}  // namespace r600cl::frontend
