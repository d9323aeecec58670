#include "simulator/processor/profile.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <unistd.h>

#include "simulator/processor/clock.h"

namespace r600cl::sim {
namespace {

std::string json_string(std::string_view text) {
  std::string quoted = "\"";
  for (const char letter : text) {
    const bool plain = static_cast<u8>(letter) >= ' ' && letter != '"' && letter != '\\';
    quoted += plain ? std::string(1, letter) : fmt::format("\\u{:04x}", static_cast<u8>(letter));
  }
  return quoted + '"';
}

}  // namespace

void append_to_profile(const Options& options, const hw::Chip& chip, const hw::pm4::Label& label,
                       const Dispatch& launch, const Outcome& outcome) {
  const hw::ExecutionCounts& counts = outcome.counts;
  const std::string line = fmt::format(
      R"({{"name":{},"chip":"{}","launches":{},"work_groups":{},"wavefronts":{},"groups":{},)"
      R"("slots":{},"multiply_adds":{},"cf_instructions":{},"fetches":{},"stores":{},)"
      R"("lds_accesses":{},"registers":{},"wavefronts_per_simd":{},"cycles":{},"nanoseconds":{},)"
      R"("memory_waits":{},"bound":"{}"}})"
      "\n",
      json_string(label.name), chip.name, label.starts_launch ? 1 : 0, counts.work_groups,
      counts.wavefronts, counts.alu_groups, counts.alu_slots, counts.multiply_adds,
      counts.cf_instructions, counts.fetches, counts.stores, counts.lds_accesses, launch.gprs,
      outcome.time.wavefronts_per_simd, outcome.time.cycles,
      cycles_to_nanoseconds(chip, outcome.time.cycles), counts.memory_waits,
      hw::name(outcome.time.bound));

  const int file = ::open(options.profile.c_str(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
  const bool written = file >= 0 && ::write(file, line.data(), line.size()) == std::ssize(line);
  const int error = errno;
  if (file >= 0) ::close(file);
  if (!written) {
    options.report(fmt::format("R600CL_SIM_PROFILE: cannot write {}: {}", options.profile,
                               std::generic_category().message(error)));
  }
}

}  // namespace r600cl::sim
