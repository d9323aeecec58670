// The platform and its devices. They are made at their first use, and never destroyed.
#pragma once

#include <memory>
#include <span>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/object.h"
#include "runtime/gpu/gpu.h"

namespace r600cl::runtime {

inline constexpr size_t kMaxDevices = 64;

class Device : public ObjectOf<Kind::Device, cl_device_id> {
 public:
  explicit Device(std::shared_ptr<const Gpu> gpu) : gpu_(std::move(gpu)) {}

  const std::shared_ptr<const Gpu>& gpu() const { return gpu_; }
  const GpuFacts& facts() const { return gpu_->facts(); }
  const hw::Chip& chip() const { return *facts().chip; }

 private:
  std::shared_ptr<const Gpu> gpu_;
};

class Platform : public ObjectOf<Kind::Platform, cl_platform_id> {
 public:
  static Platform& instance();

  // The first call opens the cards.
  static std::span<const Ref<Device>> devices();
};

}  // namespace r600cl::runtime
