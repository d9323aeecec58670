// The platform and its devices. They are made at their first use, and never destroyed.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/handles.h"
#include "runtime/gpu/gpu.h"

namespace r600cl::runtime {

inline constexpr size_t kMaxDevices = 64;

class Device : public ObjectOf<Kind::Device, cl_device_id> {
 public:
  Device(size_t index, std::shared_ptr<const Gpu> gpu)
      : index_(index), facts_(gpu->facts()), gpus_{{fork_depth(), std::move(gpu)}} {}

  // For a new context. The child of a fork opens the card anew, and shares nothing with its parent.
  std::shared_ptr<const Gpu> open();

  const GpuFacts& facts() const { return facts_; }
  const hw::Chip& chip() const { return *facts().chip; }

 private:
  size_t index_;  // in the platform
  GpuFacts facts_;
  std::mutex mutex_;
  std::map<u16, std::shared_ptr<const Gpu>> gpus_;  // by fork_depth(); a parent's is never closed
};

class Platform : public ObjectOf<Kind::Platform, cl_platform_id> {
 public:
  static Platform& instance();

  // The first call opens the cards.
  static std::span<const Ref<Device>> devices();
};

}  // namespace r600cl::runtime
