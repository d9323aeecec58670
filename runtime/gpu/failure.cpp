#include "runtime/gpu/failure.h"

#include <system_error>

#include <fmt/format.h>

#include "winsys/error.h"

namespace r600cl::runtime {

std::string Failure::sentence() const {
  std::string text = reason;
  if (!text.empty() && text[0] >= 'a' && text[0] <= 'z') text[0] += 'A' - 'a';
  if (earlier_reason != nullptr) text += fmt::format(" (that failure: {})", earlier_reason);
  if (error_number == 0) return text + ".";
  return fmt::format("{} ({}); `dmesg | grep radeon` may give the reason.", text,
                     std::generic_category().message(error_number));
}

Failure failure_of(const winsys::DrmError& error) {
  using enum Failure::Kind;
  return {error.is_lack_of_room() ? OutOfDeviceMemory : Refused, error.what(),
          error.error_number()};
}

}  // namespace r600cl::runtime
