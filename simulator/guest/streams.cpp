#include "simulator/guest/streams.h"

#include <sstream>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/threads.h"

namespace r600cl::sim::guest {
namespace {

void forward_input(const File& port) {
  std::string bytes;
  do {
    bytes = read_some(STDIN_FILENO);
  } while (!bytes.empty() && write_all(port.descriptor(), bytes));
  ::shutdown(port.descriptor(), SHUT_WR);  // were it closed, QEMU would drop what it has not read
}

// Gives the number of bytes.
size_t forward_some(const pollfd& port, int to) {
  const std::string bytes = read_some(port.fd);
  checked(write_all(to, bytes) ? 0 : -1, "write the command's output");
  return bytes.size();
}

// The guest's final message. Output may still be on its way, hence the counts.
struct Result {
  int status = 0;
  u64 output_bytes = 0;
  u64 error_bytes = 0;
};

std::optional<Result> parse_result(const std::string& line) {
  if (!line.ends_with('\n')) return std::nullopt;
  Result result;
  std::istringstream(line) >> result.status >> result.output_bytes >> result.error_bytes;
  return result;
}

}  // namespace

void Streams::plug_into(QemuOptions& qemu, VirtioSlot& slot) {
  slot.add(fmt::format("virtio-serial-pci,max_ports={}", kPortCount + 1));
  for (u32 port = 0; port < kPortCount; ++port) {
    qemu.add("-chardev", "socket,id=port{},fd={}", port, qemu.pass(ports_.at(port)));
    qemu.add("-device", "virtserialport,chardev=port{},nr={}", port, port + 1);
  }
}

std::optional<int> Streams::relay() {
  // Nothing can wake a thread that waits for a terminal, so it is left to end with the process.
  const int input = checked(::dup(ports_[kInput].ours.descriptor()), "copy a descriptor");
  start_thread("input", [input] { forward_input(File(input)); }).detach();

  const auto watch = [&](Port port) {
    return pollfd{ports_.at(port).ours.descriptor(), POLLIN, 0};
  };
  std::array watched = {watch(kOutput), watch(kErrors), watch(kResult)};
  const auto& [output, errors, result_port] = watched;
  u64 output_bytes = 0;
  u64 error_bytes = 0;
  std::string line;
  for (u64 before = 0;;) {
    checked(::poll(watched.data(), watched.size(), -1), "wait for the guest");
    if (output.revents != 0) output_bytes += forward_some(output, STDOUT_FILENO);
    if (errors.revents != 0) error_bytes += forward_some(errors, STDERR_FILENO);
    if (result_port.revents != 0) line += read_some(result_port.fd);

    const std::optional<Result> result = parse_result(line);
    if (result && result->output_bytes == output_bytes && result->error_bytes == error_bytes) {
      return result->status;
    }
    // A port is ready and yet has nothing only when QEMU has ended.
    const u64 received = output_bytes + error_bytes + line.size();
    if (std::exchange(before, received) == received) return std::nullopt;
  }
}

}  // namespace r600cl::sim::guest
