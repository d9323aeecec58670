// Text for the user. It goes to standard error, as standard output belongs to the application.
#pragma once

#include <string_view>

namespace r600cl {

// Writes "r600cl: MESSAGE" as one line.
void log_message(std::string_view message) noexcept;

// Writes a listing that R600CL_DEBUG asked for, as it is.
void log_listing(std::string_view listing) noexcept;

}  // namespace r600cl
