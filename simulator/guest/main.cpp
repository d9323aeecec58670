// r600cl-guest IMAGE WORD...: the program behind scripts/boot, whose words it takes.

#include <cstdlib>
#include <future>

#include "simulator/guest/job.h"
#include "simulator/guest/proxy.h"
#include "simulator/guest/request.h"
#include "simulator/guest/streams.h"

namespace r600cl::sim::guest {
namespace {

constexpr int kBadUsage = 2;
constexpr int kGuestFailed = 125;

// Linux cannot see modelled time, so the card keeps Linux's limit for it.
Options card_options(const Request& request) {
  Options options = Options::from(settings());
  if (request.lockup_timeout && std::getenv("R600CL_SIM_LOCKUP_MS") == nullptr) {
    options.lockup_ms = *request.lockup_timeout;
  }
  return options;
}

void show(const pci::Statistics& statistics) {
  log_message(fmt::format("submissions: {}, the longest: {:.3f} ms of modelled time, resets: {}",
                          statistics.submissions, statistics.longest_nanoseconds / 1e6,
                          statistics.resets));
}

// When either thread's work ends, however it does, this ends the other's.
struct StopOnExit {
  const Qemu& qemu;
  ~StopOnExit() { qemu.stop(); }
};

int boot(const std::string& image, const Request& request) {
  Proxy proxy(*request.chip, card_options(request));
  Job job(request.command, request.radeon_parameters);
  Streams streams;

  QemuOptions options;
  VirtioSlot slot(options);
  proxy.plug_into(options);
  streams.plug_into(options, slot);
  job.plug_into(options, slot);
  const Qemu qemu(image, std::move(options));

  auto served = std::async(std::launch::async, [&] {
    const StopOnExit stop{qemu};
    proxy.serve();
  });
  const std::optional<int> status = [&] {
    const StopOnExit stop{qemu};
    return streams.relay();
  }();
  served.get();

  if (request.statistics) show(proxy.card().statistics());
  if (status) return *status;
  log_listing(qemu.console());
  log_message("the guest stopped before its command had ended");
  return kGuestFailed;
}

int run(std::span<char* const> arguments) try {
  if (arguments.empty()) throw UsageError("start this program through scripts/boot");
  if (const auto request = parse_request(arguments.subspan(1))) return boot(arguments[0], *request);
  fmt::print("{}", kUsage);
  return EXIT_SUCCESS;
} catch (const UsageError& mistake) {
  log_message(mistake.what());
  log_listing(kUsage);
  return kBadUsage;
} catch (const std::exception& failure) {
  log_message(failure.what());
  return kGuestFailed;
}

}  // namespace
}  // namespace r600cl::sim::guest

int main(int count, char** words) { return r600cl::sim::guest::run({words + 1, words + count}); }
