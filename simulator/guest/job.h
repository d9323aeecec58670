// What the guest is to do: the host's folders that it sees, radeon's parameters, and the command.
// `init` gets it as a shell script, which calls init's functions.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "simulator/guest/virtio.h"

namespace r600cl::sim::guest {

class Job {
 public:
  // The command gets this process's directory and environment.
  Job(std::vector<std::string> command, std::vector<std::string> radeon_parameters);

  void plug_into(QemuOptions& qemu, VirtioSlot& slot);

 private:
  enum class Access : u8 { ReadOnly, Writable };

  std::string script() const;

  std::vector<std::string> command_;
  std::vector<std::string> radeon_parameters_;
  std::map<std::string, Access> shares_;  // a folder comes before those in it
  File script_;
};

}  // namespace r600cl::sim::guest
