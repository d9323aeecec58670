// The command line of scripts/boot.
#pragma once

#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "hardware/family.h"

namespace r600cl::sim::guest {

inline constexpr std::string_view kUsage =
    R"(usage: scripts/boot [--radeon NAME=VALUE]... [--statistics] CHIP COMMAND...
Runs COMMAND as root under Debian's kernel and radeon driver, in QEMU, on a simulated CHIP.
  --radeon NAME=VALUE  a parameter of the radeon module, such as lockup_timeout=2000
  --statistics         afterwards, the card's submissions, the longest of them, and its resets
)";

class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Request {
  const hw::Chip* chip = nullptr;
  std::vector<std::string> command;
  std::vector<std::string> radeon_parameters;
  std::optional<u32> lockup_timeout;  // of those parameters
  bool statistics = false;
};

// Gives nothing if the words ask for help. Throws UsageError.
std::optional<Request> parse_request(std::span<char* const> words);

}  // namespace r600cl::sim::guest
