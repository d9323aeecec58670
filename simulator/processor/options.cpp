#include "simulator/processor/options.h"

#include <fmt/ranges.h>

namespace r600cl::sim {

Options Options::from(const Settings& settings) {
  Options options{.core = {.strict = settings.sim_strict,
                           .seed = settings.sim_seed,
                           .approximation = settings.sim_approximation,
                           .faults = settings.sim_faults,
                           .threads = settings.sim_threads},
                  .lockup_ms = static_cast<double>(settings.sim_lockup_ms),
                  .skip_shaders = settings.sim_skip_shaders,
                  .list_work = settings.debug.card,
                  .profile = settings.sim_profile};
  try {
    options.core.allowed = hw::RuleSet::parse(fmt::to_string(fmt::join(settings.sim_allow, ",")));
  } catch (const std::invalid_argument& mistake) {
    log_message(fmt::format("R600CL_SIM_ALLOW: {}", mistake.what()));
  }
  return options;
}

void Options::refuse(hw::Rule rule, std::string detail) {
  throw Refusal(hw::Violation{.rule = rule, .detail = std::move(detail)}.message());
}

}  // namespace r600cl::sim
