// The driver logs a record for each launch that it checks, and one of {identity, count, text} for
// each fault. This merges the repeats, across launches and processes.
#include <fstream>
#include <map>

#include <fmt/format.h>

#include "support/log.h"
#include "support/record_log.h"
#include "tools/commands/commands.h"
#include "tools/commands/inventory.h"
#include "tools/commands/simulated_run.h"
#include "tools/common/files.h"
#include "tools/common/process.h"

namespace r600cl::tool {
namespace {

struct Findings {
  struct Fault {
    std::string text;
    u64 count = 0;
  };

  std::vector<Fault> faults;  // in the order in which they were first met
  u64 launches = 0;
};

Findings read_findings(const std::string& path) {
  Findings findings;
  std::map<std::string, size_t> positions;
  std::ifstream log(path);
  while (const std::optional<Record> record = read_record(log)) {
    if (record->empty()) {
      ++findings.launches;
      continue;
    }
    const auto [entry, is_new] = positions.try_emplace(record->at(0), findings.faults.size());
    if (is_new) findings.faults.push_back({record->at(2)});
    findings.faults[entry->second].count += std::stoull(record->at(1));
  }
  return findings;
}

std::string counted(u64 count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count == 0 ? "no" : std::to_string(count), count == 1 ? one : many);
}

}  // namespace

int check(const CheckOptions& options) {
  require_command(options.command);
  choose_simulator(options.chip);
  use_own_driver();
  const ScratchFolder scratch;
  prepare_builds(scratch);
  const std::string log = scratch / "faults";
  write_file(log, "");
  setenv("R600CL_CHECK_REPORT", log.c_str(), 1);
  const int status = run_to_end(options.command);

  const Findings findings = read_findings(log);
  for (const auto& [text, count] : findings.faults) {
    log_listing(count > 1 ? fmt::format("{}      ({} times in all)\n", text, count) : text);
  }
  log_message(findings.launches == 0
                  ? "no kernel ran on the simulator, so nothing was checked"
                  : fmt::format("{} in {}", counted(findings.faults.size(), "fault", "faults"),
                                counted(findings.launches, "launch", "launches")));
  return findings.faults.empty() ? status : kFoundFaults;
}

}  // namespace r600cl::tool
