#include "support/settings.h"

#include <charconv>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <utility>

#include <fmt/core.h>

#include "support/log.h"
#include "support/text.h"

namespace r600cl {
namespace {

template <class T>
using Choices = std::initializer_list<std::pair<std::string_view, T>>;

// Reads variables by kind. One that is unset, empty or mistyped leaves its setting alone.
class Reader {
 public:
  Reader(const Environment& environment, std::vector<std::string>& mistakes)
      : environment_(environment), mistakes_(mistakes) {}

  std::string text(const char* name) const {
    const char* value = environment_(name);
    return value != nullptr ? value : "";
  }

  std::vector<std::string> words(const char* name) const {
    return split_list(lower_case(text(name)));
  }

  template <class T>
  void number(const char* name, T& setting, u32 least = 0) const {
    const std::optional<std::string> word = only_word(name);
    if (!word) return;
    T value = 0;
    const char* end = word->data() + word->size();
    const auto [stop, error] = std::from_chars(word->data(), end, value);
    if (error == std::errc() && stop == end && value >= least && value <= UINT32_MAX) {
      setting = value;
    } else {
      refuse(name, *word,
             fmt::format("a {}number from {} to {}", std::is_integral_v<T> ? "whole " : "", least,
                         UINT32_MAX));
    }
  }

  template <class T>
  void choice(const char* name, T& setting, Choices<T> choices) const {
    if (const std::optional<std::string> word = only_word(name)) {
      setting = look_up(name, *word, choices).value_or(setting);
    }
  }

  void flag(const char* name, bool& setting) const {
    choice(name, setting, {{"0", false}, {"1", true}});
  }

  void flags(const char* name, const std::vector<std::string>& words,
             Choices<bool*> choices) const {
    for (const std::string& word : words) {
      if (const std::optional<bool*> setting = look_up(name, word, choices)) **setting = true;
    }
  }

 private:
  // A list comes back whole, so that it is refused like any other wrong value.
  std::optional<std::string> only_word(const char* name) const {
    const std::vector<std::string> all = words(name);
    if (all.empty()) return std::nullopt;
    return all.size() == 1 ? all.front() : text(name);
  }

  template <class T>
  std::optional<T> look_up(const char* name, std::string_view word, Choices<T> choices) const {
    std::string valid;
    for (const auto& [spelling, value] : choices) {
      if (spelling == word) return value;
      valid += fmt::format("{}{}", valid.empty() ? "one of " : ", ", spelling);
    }
    refuse(name, word, valid);
    return std::nullopt;
  }

  void refuse(const char* name, std::string_view word, std::string_view valid) const {
    mistakes_.push_back(fmt::format("{}: '{}' is ignored; use {}", name, word, valid));
  }

  const Environment& environment_;
  std::vector<std::string>& mistakes_;
};

std::string default_cache_dir(const Reader& read) {
  // The XDG specification has relative paths ignored.
  if (const std::string base = read.text("XDG_CACHE_HOME"); base.starts_with('/')) {
    return base + "/r600cl";
  }
  const std::string home = read.text("HOME");
  return home.starts_with('/') ? home + "/.cache/r600cl" : "";
}

// Whatever the program under `r600cl check` sets for itself. Only our own back end's ordinary
// variants have checks, and their calls are wild atomics to a card or in strict mode. One thread
// meets the faults in the same order at every run.
void override_for_checks(Settings& all) {
  std::erase_if(all.devices, [](const std::string& entry) { return !entry.starts_with("sim:"); });
  if (all.devices.empty()) all.devices = {"sim:cedar"};
  all.backend = Backend::Own;
  all.tuning = Tuning::Off;
  all.sim_strict = false;
  all.sim_threads = 1;
}

}  // namespace

Settings read_settings(const Environment& environment) {
  Settings all;
  const Reader read(environment, all.mistakes);

  all.devices = read.words("R600CL_DEVICE");
  std::vector<std::string> listings = read.words("R600CL_DEBUG");
  for (std::string& word : listings) {
    if (!word.starts_with("ir:")) continue;
    all.debug.passes.push_back(word.substr(word.find(':') + 1));
    word = "ir";
  }
  read.flags("R600CL_DEBUG", listings,
             {{"ir", &all.debug.ir},
              {"isa", &all.debug.isa},
              {"pm4", &all.debug.pm4},
              {"pool", &all.debug.pool},
              {"card", &all.debug.card}});
  read.flags("R600CL_AVOID", read.words("R600CL_AVOID"),
             {{"all-wavefronts", &all.avoid.all_wavefronts},
              {"direct-maps", &all.avoid.direct_maps},
              {"doubles", &all.avoid.doubles}});

  read.number("R600CL_GROUP_SECONDS", all.group_seconds);
  read.number("R600CL_QUANTUM_MS", all.quantum_ms);

  read.choice("R600CL_BACKEND", all.backend, {{"own", Backend::Own}, {"llvm", Backend::Llvm}});
  all.skipped = read.words("R600CL_SKIP");
  all.build_options = read.text("R600CL_BUILD_OPTIONS");
  read.number("R600CL_BUILD_SECONDS", all.build_seconds, 1);
  read.number("R600CL_BUILD_MEMORY_MB", all.build_memory_mb, 1);
  const char* cache_dir = environment("R600CL_CACHE_DIR");
  all.cache_dir = cache_dir != nullptr ? cache_dir : default_cache_dir(read);
  read.number("R600CL_CACHE_SIZE_MB", all.cache_size_mb);

  read.flag("R600CL_SIM_STRICT", all.sim_strict);
  read.number("R600CL_SIM_SEED", all.sim_seed);
  read.choice("R600CL_SIM_APPROXIMATION", all.sim_approximation,
              {{"seeded", Approximation::Seeded},
               {"low", Approximation::Low},
               {"high", Approximation::High}});
  all.sim_allow = read.words("R600CL_SIM_ALLOW");
  read.flags(
      "R600CL_SIM_FAULTS", read.words("R600CL_SIM_FAULTS"),
      {{"compare-exchange", &all.sim_faults.compare_exchange}, {"clock", &all.sim_faults.clock}});
  read.number("R600CL_SIM_LOCKUP_MS", all.sim_lockup_ms);
  read.number("R600CL_SIM_THREADS", all.sim_threads);

  all.sim_profile = read.text("R600CL_SIM_PROFILE");
  // A profile should not depend on how fast the host builds.
  if (!all.sim_profile.empty()) all.tuning = Tuning::Wait;
  read.choice("R600CL_TUNE", all.tuning,
              {{"off", Tuning::Off},
               {"background", Tuning::Background},
               {"wait", Tuning::Wait},
               {"force", Tuning::Force}});
  all.check_report = read.text("R600CL_CHECK_REPORT");
  if (!all.check_report.empty()) override_for_checks(all);
  read.flag("R600CL_SIM_SKIP_SHADERS", all.sim_skip_shaders);
  all.shim_chips = read.words("R600CL_SHIM_CHIPS");
  return all;
}

const Settings& settings() {
  // Never destroyed: the application may call the driver from its own exit handlers.
  static const Settings* const kSettings = [] {
    const auto* all = new Settings(read_settings(secure_getenv));
    for (const std::string& mistake : all->mistakes) log_message(mistake);
    return all;
  }();
  return *kSettings;
}

}  // namespace r600cl
