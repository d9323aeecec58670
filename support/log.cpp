#include "support/log.h"

#include <cstdio>

namespace r600cl {

void log_message(std::string_view message) noexcept {
  std::fprintf(stderr, "r600cl: %.*s\n", static_cast<int>(message.size()), message.data());
}

void log_listing(std::string_view listing) noexcept {
  std::fwrite(listing.data(), 1, listing.size(), stderr);
}

}  // namespace r600cl
