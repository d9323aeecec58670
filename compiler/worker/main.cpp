// r600cl-compiler: builds programs for the driver that started it, one at a time, over the socket
// that is its standard input (compiler/protocol/messages.h).
#include <sys/stat.h>
#include <unistd.h>

#include "compiler/binary/identity.h"
#include "compiler/worker/build.h"
#include "compiler/worker/guard.h"

namespace r600cl::worker {
namespace {

using compiler::Channel;
using compiler::Message;
using compiler::MessageKind;

// Relative paths mean what they do in the application. Between builds we keep no directory busy.
class WorkingDirectory {
 public:
  explicit WorkingDirectory(const std::optional<std::string>& path) {
    if (path) std::ignore = chdir(path->c_str());
  }
  WorkingDirectory(const WorkingDirectory&) = delete;
  ~WorkingDirectory() { std::ignore = chdir("/"); }
};

std::optional<compiler::Request> next_request(const Channel& channel) {
  const std::optional<Message> hello = channel.receive();
  if (!hello) return std::nullopt;
  channel.send(MessageKind::Welcome, compiler::identity());
  if (hello->text() != compiler::identity()) return std::nullopt;
  const std::optional<Message> request = channel.receive();
  if (!request) return std::nullopt;
  return compiler::read_request(request->bytes);
}

void serve() {
  const Channel channel(STDIN_FILENO);
  const auto list = [&](std::string_view text) { channel.send(MessageKind::Listing, text); };
  frontend::Frontend frontend;
  while (std::optional<compiler::Request> request = next_request(channel)) {
    const Limits limits(request->seconds, request->memory_mb);
    const WorkingDirectory directory(request->directory);
    const Message result = build(frontend, *std::move(request), list);
    if (has_grown_large()) channel.send(MessageKind::Retiring);
    channel.send(result.kind, result.bytes);
  }
}

}  // namespace
}  // namespace r600cl::worker

#if __has_feature(address_sanitizer)
// LLVM's inline allocators would mark memory that its uninstrumented library then hands out.
extern "C" [[gnu::visibility("default")]] const char* __asan_default_options() {
  return "allow_user_poisoning=0";
}
#endif

int main() {
  struct stat input{};
  if (fstat(STDIN_FILENO, &input) != 0 || !S_ISSOCK(input.st_mode)) {
    fmt::print(stderr, "r600cl-compiler is started by the driver. Use `r600cl compile FILE`.\n");
    return 2;
  }
  // `#pragma clang module build` would leave a temporary file behind. Nothing else writes any.
  setenv("TMPDIR", "/dev/null", 1);
  r600cl::worker::run_guarded(STDIN_FILENO, r600cl::worker::serve);
}
