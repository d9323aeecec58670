#include "runtime/core/platform.h"

#include "runtime/core/error.h"

namespace r600cl::runtime {

std::shared_ptr<const Gpu> Device::open() {
  const std::lock_guard lock(mutex_);
  std::shared_ptr<const Gpu>& gpu = gpus_[fork_depth()];
  if (!gpu) {
    const auto found = find_gpus();
    require(index_ < found.size() && found[index_]->facts().pci_id == facts_.pci_id,
            CL_DEVICE_NOT_AVAILABLE, "the card could not be opened again after a fork");
    gpu = found[index_];
  }
  return gpu;
}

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
    for (const auto& gpu : find_gpus()) {
      if (found->size() == kMaxDevices) break;
      found->push_back(make<Device>(found->size(), gpu));
      found->back()->publish();
    }
    return found.release();
  }();
  return *devices;
}

}  // namespace r600cl::runtime
