#pragma once

#include <stdexcept>

namespace r600cl::tool {

// A mistake on the command line or in a setting. The command exits with status 2.
struct UsageError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace r600cl::tool
