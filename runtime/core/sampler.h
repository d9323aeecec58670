#pragma once

#include <CL/cl.h>

#include "runtime/core/context.h"

namespace r600cl::runtime {

class Sampler : public InContext<Kind::Sampler, cl_sampler> {
 public:
  // Throws CL_INVALID_VALUE for modes that do not exist.
  Sampler(Context& context, bool normalized, cl_addressing_mode addressing, cl_filter_mode filter,
          std::vector<cl_properties> property_list);

  bool is_normalized() const { return normalized_; }
  cl_addressing_mode addressing() const { return addressing_; }
  cl_filter_mode filter() const { return filter_; }
  std::span<const cl_properties> property_list() const { return property_list_; }

  // As a kernel sees it: compiler::sampler_bits.
  u32 bits() const { return bits_; }

 private:
  bool normalized_;
  cl_addressing_mode addressing_;
  cl_filter_mode filter_;
  std::vector<cl_properties> property_list_;
  u32 bits_;
};

}  // namespace r600cl::runtime
