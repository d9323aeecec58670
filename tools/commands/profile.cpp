#include <filesystem>
#include <fstream>

#include <fmt/format.h>
#include <unistd.h>

#include "support/profile_notes.h"
#include "support/settings.h"
#include "tools/commands/commands.h"
#include "tools/commands/inventory.h"
#include "tools/commands/simulated_run.h"
#include "tools/common/files.h"
#include "tools/common/process.h"
#include "tools/profile/views.h"

namespace r600cl::tool {
namespace {

// Fails before the run, not after it. Other subcommands' --json takes no file, so the word after
// such an option may be meant as the command.
void prepare_output(const char* option, const std::string& file, char first_letter) {
  if (file.empty() || file == "-") return;
  if (std::filesystem::is_regular_file(file) && access(file.c_str(), X_OK) == 0) {
    if (std::ifstream contents(file); contents.peek() != EOF && contents.peek() != first_letter) {
      throw UsageError(
          fmt::format("{} takes the file to write, but {} is a program", option, file));
    }
  }
  if (!std::ofstream(file, std::ios::app)) {
    throw std::system_error(errno, std::generic_category(), "cannot write " + file);
  }
}

}  // namespace

int profile(const ProfileOptions& options) {
  require_command(options.command);
  if (!options.chip.empty() || settings().shim_chips.empty()) choose_simulator(options.chip);
  if (std::getenv("OCL_ICD_VENDORS") == nullptr) use_own_driver();
  prepare_output("--json", options.json_file, '{');
  prepare_output("--html", options.html_file, '<');

  const ScratchFolder scratch;
  prepare_builds(scratch);
  const std::string counts_path = scratch / "counts";
  const std::string notes_path = counts_path + std::string(profile_notes::kSuffix);
  write_file(notes_path, "");
  setenv("R600CL_SIM_PROFILE", counts_path.c_str(), 1);
  const int status = run_to_end(options.command);

  std::ifstream counts(counts_path);
  std::ifstream notes(notes_path);
  const Profile result = read_profile(counts, notes);
  // A mistyped command leaves the files of an earlier run as they are.
  if (result.kernels.empty() && (status == kCommandNotFound || status == kCommandNotExecutable)) {
    return status;
  }
  if (!options.html_file.empty()) write_file(options.html_file, profile_html(result));
  if (!options.json_file.empty()) {
    write_file(options.json_file,
               json_text({{"note", kProfileCaveat}, {"kernels", result.kernels}}));
  } else if (options.html_file.empty()) {
    write_file("-", profile_text(result));
  }
  return status;
}

}  // namespace r600cl::tool
