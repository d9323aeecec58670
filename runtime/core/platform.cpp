#include "runtime/core/platform.h"

namespace r600cl::runtime {

Platform& Platform::instance() {
  static Platform* const platform = [] {
    Ref<Platform> made = make<Platform>();
    made->publish();
    return made.detach();
  }();
  return *platform;
}

std::span<const Ref<Device>> Platform::devices() {
  static const auto* const devices = [] {
    auto found = std::make_unique<std::vector<Ref<Device>>>();
    for (const auto& gpu : find_gpus().gpus) {
      if (found->size() == kMaxDevices) break;
      found->push_back(make<Device>(gpu));
      found->back()->publish();
    }
    return found.release();
  }();
  return *devices;
}

}  // namespace r600cl::runtime
