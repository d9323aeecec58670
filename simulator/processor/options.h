// How a simulated card behaves, and how it refuses.
#pragma once

#include <functional>
#include <stdexcept>
#include <string>

#include <fmt/format.h>

#include "simulator/shader/core.h"
#include "support/log.h"

namespace r600cl::sim {

// Fails the request or the submission in hand. The message goes to the user.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Options {
  CoreOptions core;          // strictness and the seed hold for the whole card
  double lockup_ms = 10000;  // in modelled time; 0 for no limit
  bool skip_shaders = false;
  bool list_work = false;  // each submission, and the registers and code of each dispatch
  std::string profile;     // a file that gets a line for each dispatch

  // Gets the reason for each refusal and hang, on any thread.
  std::function<void(std::string_view)> report = log_message;

  // Logs the names in R600CL_SIM_ALLOW that are no rule's.
  static Options from(const Settings& settings);

  // Throws Refusal if a rule of strict mode is enforced and does not hold.
  template <class... Values>
  void require(bool holds, hw::Rule rule, fmt::format_string<Values...> detail,
               Values&&... values) const {
    if (!holds && enforces(rule)) {
      refuse(rule, fmt::format(detail, std::forward<Values>(values)...));
    }
  }

  bool enforces(hw::Rule rule) const { return core.strict && !core.allowed.contains(rule); }
  [[noreturn]] static void refuse(hw::Rule rule, std::string detail);
};

}  // namespace r600cl::sim
