#include "simulator/guest/job.h"

#include <filesystem>

#include <unistd.h>

#include "support/settings.h"
#include "support/standard_streams.h"

namespace r600cl::sim::guest {
namespace {

namespace fs = std::filesystem;

std::string replaced(std::string_view text, char special, std::string_view replacement) {
  std::string result;
  for (const char letter : text) {
    result += letter == special ? replacement : std::string_view(&letter, 1);
  }
  return result;
}

// A line of the script, whose words the shell takes as they are.
std::string call(std::string line, const std::vector<std::string>& words) {
  for (const std::string& word : words) line += " '" + replaced(word, '\'', R"('\'')") + "'";
  return line + '\n';
}

// Empty if there is to be no cache, or it cannot be made.
std::string cache_folder() {
  const std::string& folder = settings().cache_dir;
  std::error_code ignored;
  if (fs::create_directories(folder, ignored)) fs::permissions(folder, fs::perms::owner_all);
  return fs::canonical(folder, ignored);
}

// Of two values for a name, the later holds.
std::vector<std::string> environment() {
  std::vector<std::string> variables;
  for (char** variable = environ; *variable != nullptr; ++variable)
    variables.emplace_back(*variable);
  variables.insert(variables.end(), {"R600CL_DEVICE=drm", "R600CL_CACHE_DIR=" + cache_folder(),
                                     "TMPDIR=/dev/shm", "XDG_CACHE_HOME=/dev/shm/cache"});
  return variables;
}

}  // namespace

Job::Job(std::vector<std::string> command, std::vector<std::string> radeon_parameters)
    : command_(std::move(command)), radeon_parameters_(std::move(radeon_parameters)) {
  shares_["/"] = Access::ReadOnly;
  for (const std::string& folder :
       {fs::current_path().string(), fs::canonical("/tmp").string(), cache_folder()}) {
    if (!folder.empty()) shares_[folder] = Access::Writable;
  }
}

std::string Job::script() const {
  std::string text = call("load_radeon", radeon_parameters_);
  for (const auto& [folder, access] : shares_) {
    text += call("share", {folder, access == Access::Writable ? "rw" : "ro"});
  }
  std::vector<std::string> words = environment();
  std::string start = R"(cd "$1" && shift && exec "$@")";
  if (output_and_errors_are_joined()) start += " 2>&1";  // through one port, they keep their order
  words.insert(words.end(), {"/bin/sh", "-c", start, "boot", fs::current_path()});
  words.insert(words.end(), command_.begin(), command_.end());
  return text + call("run /usr/bin/env -i --", words);
}

void Job::plug_into(QemuOptions& qemu, VirtioSlot& slot) {
  u32 index = 0;
  for (const auto& [folder, access] : shares_) {
    qemu.add("-fsdev", "local,id=share{},path={},readonly={},security_model=none,multidevs=remap",
             index, replaced(folder, ',', ",,"), access == Access::ReadOnly ? "on" : "off");
    slot.add(fmt::format("virtio-9p-pci,fsdev=share{0},mount_tag=share{0}", index));
    ++index;
  }
  script_ = File::in_memory(script());
  qemu.add("-fw_cfg", "name=opt/r600cl/job,file={}", script_.path());
}

}  // namespace r600cl::sim::guest
