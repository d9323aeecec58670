// Runs each step in a process of its own, so that a hang or a crash still ends in a report.
#include <filesystem>

#include <fmt/format.h>
#include <sys/utsname.h>

#include "support/installation.h"
#include "support/log.h"
#include "tools/commands.h"
#include "tools/files.h"
#include "tools/inventory.h"
#include "tools/process.h"
#include "tools/selftest/steps.h"

namespace r600cl::tool {
namespace {

constexpr size_t kLongestMessage = 2000;

int run_here(const SelftestOptions& options) {
  const std::vector<Step> steps = selftest_steps();
  const auto step = std::ranges::find(steps, options.step, &Step::name);
  if (step == steps.end()) {
    std::vector<std::string_view> names;
    for (const Step& other : steps) names.push_back(other.name);
    throw UsageError(fmt::format("the steps are {}", fmt::join(names, ", ")));
  }
  if (step->risky && !options.risky)
    throw UsageError("this step could hang a card, and needs --risky");
  use_own_driver();
  const std::vector<cl_device_id> devices = opencl::find_devices();
  if (options.device >= devices.size())
    throw UsageError(fmt::format("the devices are 0 to {}", devices.size() - 1));
  step->run(devices[options.device]);
  return 0;
}

Json run_apart(const Step& step, size_t device, u32 seconds) {
  const Captured run =
      run_captured({std::filesystem::read_symlink("/proc/self/exe"), "selftest", "--risky",
                    "--step", std::string(step.name), "--device", std::to_string(device)},
                   std::chrono::seconds(seconds));
  std::string message = run.output.substr(0, kLongestMessage);
  if (run.status > 128) message += fmt::format("ended by signal {}\n", run.status - 128);
  return {{"name", step.name},
          {"result", run.timed_out     ? "timed out"
                     : run.status == 0 ? "passed"
                                       : "failed"},
          {"message", message}};
}

Json test_device(size_t device, const SelftestOptions& options) {
  std::vector<Step> steps = selftest_steps();
  if (!options.risky) std::erase_if(steps, [](const Step& step) { return step.risky; });
  Json results = Json::array();
  bool card_may_be_hung = false;
  for (const Step& step : steps) {
    if (card_may_be_hung) {
      results.push_back({{"name", step.name}, {"result", "not run"}, {"message", ""}});
      continue;
    }
    log_listing(fmt::format("Device {}, step {:2} of {}: {:16}", device, results.size() + 1,
                            steps.size(), step.name));
    results.push_back(run_apart(step, device, options.seconds));
    const auto result = results.back()["result"].get<std::string>();
    log_listing(result + '\n');
    card_may_be_hung = result == "timed out";
  }
  return results;
}

std::string device_text(const Json& device) {
  std::string failures;
  size_t passed = 0;
  for (const Json& step : device["steps"]) {
    if (step["result"] == "passed") {
      ++passed;
    } else {
      failures +=
          fmt::format("- {}: {}\n{}", step["name"].get<std::string>(),
                      step["result"].get<std::string>(), step["message"].get<std::string>());
    }
  }
  return fmt::format("\n{}, driver {}: {} of {} steps passed\n{}",
                     device["name"].get<std::string>(), device["driver_version"].get<std::string>(),
                     passed, device["steps"].size(), failures);
}

}  // namespace

int selftest(const SelftestOptions& options) {
  if (!options.step.empty()) return run_here(options);

  Json report = take_inventory();
  bool passed = !report["devices"].empty();
  for (size_t device = 0; device < report["devices"].size(); ++device) {
    const Json& steps = report["devices"][device]["steps"] = test_device(device, options);
    for (const Json& step : steps) passed &= step["result"] == "passed";
  }
  utsname system{};
  uname(&system);
  const std::string heading = fmt::format("r600cl {} self-test on {} {} {}", product_version(),
                                          system.sysname, system.release, system.machine);
  report["system"] = heading;
  report["passed"] = passed;

  std::string text = heading + "\n\n" + inventory_text(report);
  for (const Json& device : report["devices"]) text += device_text(device);
  write_file("-", options.json ? json_text(report) : text);
  return passed ? 0 : 1;
}

}  // namespace r600cl::tool
