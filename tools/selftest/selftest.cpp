// Runs each step in a process of its own, so that a hang or a crash still ends in a report.
#include <filesystem>

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "support/guest_card.h"
#include "support/installation.h"
#include "support/log.h"
#include "support/settings.h"
#include "support/standard_streams.h"
#include "tools/commands/commands.h"
#include "tools/commands/inventory.h"
#include "tools/common/files.h"
#include "tools/common/process.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

constexpr size_t kLongestMessage = 2000;
constexpr std::string_view kAnswerLabel = "Answer: ";

// Before the driver has read its settings.
void allow_on_simulator(std::string_view rule) {
  std::vector<std::string> rules = settings().sim_allow;
  rules.emplace_back(rule);
  setenv("R600CL_SIM_ALLOW", fmt::to_string(fmt::join(rules, ",")).c_str(), 1);
}

int run_here(const SelftestOptions& options) {
  const Steps steps = selftest_steps();
  const auto step = std::ranges::find(steps, options.step, &Step::name);
  if (step == steps.end()) {
    std::vector<std::string_view> names;
    for (const Step& other : steps) names.push_back(other.name);
    throw UsageError(fmt::format("the steps are {}", fmt::join(names, ", ")));
  }
  if (step->risky && !options.risky)
    throw UsageError("this step could hang a card, and needs --risky");
  const auto* probe = std::get_if<Probe>(&step->run);
  if (probe != nullptr && !probe->breaks.empty()) allow_on_simulator(probe->breaks);
  const std::vector<cl_device_id> devices = own_devices();
  if (devices.empty()) throw std::runtime_error("there is no device; `r600cl devices` says why");
  if (options.device >= devices.size())
    throw UsageError(fmt::format("the devices are 0 to {}", devices.size() - 1));
  std::string answer = "yes";
  if (probe != nullptr) {
    const RuleAllowedInGuest allowed(probe->breaks);
    answer = probe->answer(devices[options.device]);
  } else {
    std::get<Check>(step->run)(devices[options.device]);
  }
  if (!step->question.empty())
    write_file("-", fmt::format("{}\n{}{}\n", step->question, kAnswerLabel, answer));
  return 0;
}

std::string answer_in(const Captured& run, const Step& step) {
  const size_t label = run.output.rfind(kAnswerLabel);
  if (run.status != 0 || run.timed_out || label == std::string::npos) {
    return std::holds_alternative<Check>(step.run) ? "no" : "none";
  }
  const size_t start = label + kAnswerLabel.size();
  return run.output.substr(start, run.output.find('\n', start) - start);
}

Json run_apart(const Step& step, size_t device, u32 seconds) {
  const Captured run =
      run_captured({std::filesystem::read_symlink("/proc/self/exe"), "selftest", "--risky",
                    "--step", std::string(step.name), "--device", std::to_string(device)},
                   std::chrono::seconds(seconds));
  const size_t asked = step.question.empty() ? std::string::npos : run.output.rfind(step.question);
  std::string message = run.output.substr(0, std::min(asked, kLongestMessage));
  if (!message.empty() && !message.ends_with('\n')) message += '\n';
  if (run.status > 128) message += fmt::format("ended by signal {}\n", run.status - 128);
  Json outcome = {{"name", step.name},
                  {"result", run.timed_out     ? "timed out"
                             : run.status == 0 ? "passed"
                                               : "failed"},
                  {"message", message}};
  if (!step.question.empty()) {
    outcome["question"] = step.question;
    outcome["answer"] = answer_in(run, step);
  }
  return outcome;
}

// The words are the driver's, which a failed step passes on.
bool may_have_hung(const Json& step) {
  return step["result"] == "timed out" ||
         (step["result"] == "failed" &&
          step["message"].get<std::string>().find("was reset") != std::string::npos);
}

// A reset may end the session, and a hang the machine. So the text goes to the disk as it comes.
void report_now(const std::string& text, const SelftestOptions& options) {
  if (options.json) return;
  write_file("-", text);
  fdatasync(STDOUT_FILENO);
}

void report_progress(const std::string& text, const SelftestOptions& options) {
  report_now(text, options);
  if (options.json || !output_and_errors_are_joined()) log_listing(text);
}

// Adds "steps" to the device's record, and tells whether all passed.
bool test_device(Json& device, size_t index, const SelftestOptions& options) {
  Steps steps = selftest_steps();
  if (!options.risky) std::erase_if(steps, [](const Step& step) { return step.risky; });
  if (!device["doubles"].get<bool>())
    std::erase_if(steps, [](const Step& step) { return step.needs_doubles; });
  const auto name = device["name"].get<std::string>();
  report_progress(fmt::format("\nDevice {}: {}, driver {}\n", index, name,
                              device["driver_version"].get<std::string>()),
                  options);

  Json results = Json::array();
  size_t passed = 0;
  bool stopped = false;
  for (const Step& step : steps) {
    if (stopped) {
      results.push_back({{"name", step.name}, {"result", "not run"}, {"message", ""}});
      continue;
    }
    report_progress(fmt::format("{:2} of {}  {:19} ", results.size() + 1, steps.size(), step.name),
                    options);
    const Json& outcome = results.emplace_back(run_apart(step, index, options.seconds));
    const auto result = outcome["result"].get<std::string>();
    report_progress(result + '\n', options);
    if (result == "passed") {
      ++passed;
    } else {
      report_now(outcome["message"].get<std::string>(), options);
    }
    if (!step.question.empty()) {
      report_now(fmt::format("          {} {}{}\n", step.question, kAnswerLabel,
                             outcome["answer"].get<std::string>()),
                 options);
    }
    stopped = may_have_hung(outcome);
  }
  if (stopped) report_now("No more steps are run, as each might hang the card again.\n", options);
  report_now(fmt::format("{}: {} of {} steps passed\n", name, passed, steps.size()), options);
  device["steps"] = results;
  return passed == steps.size();
}

}  // namespace

int selftest(const SelftestOptions& options) {
  if (!options.step.empty()) return run_here(options);

  Json report = take_inventory();
  utsname system{};
  uname(&system);
  const std::string heading = fmt::format("r600cl {} self-test on {} {} {}", product_version(),
                                          system.sysname, system.release, system.machine);
  report_now(heading + "\n\n" + inventory_text(report), options);

  bool passed = !report["devices"].empty();
  for (size_t index = 0; index < report["devices"].size(); ++index) {
    passed &= test_device(report["devices"][index], index, options);
  }
  report["system"] = heading;
  report["passed"] = passed;
  if (options.json) write_file("-", json_text(report));
  return passed ? 0 : 1;
}

}  // namespace r600cl::tool
