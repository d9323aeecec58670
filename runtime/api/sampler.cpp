#include "runtime/core/sampler.h"

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/properties.h"

namespace r600cl::runtime {
namespace {

Ref<Sampler> create_sampler(Context& context, cl_properties normalized,
                            cl_addressing_mode addressing, cl_filter_mode filter,
                            std::vector<cl_properties> list = {}) {
  require(normalized == CL_TRUE || normalized == CL_FALSE, CL_INVALID_VALUE,
          "normalized_coords is neither CL_TRUE nor CL_FALSE");
  return make<Sampler>(context, normalized == CL_TRUE, addressing, filter, std::move(list));
}

}  // namespace

extern "C" {

cl_sampler clCreateSampler(cl_context handle, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    return create_sampler(context, normalized, addressing, filter);
  });
}

cl_sampler clCreateSamplerWithProperties(cl_context handle, const cl_sampler_properties* list,
                                         cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    const PropertyList given(
        list, {CL_SAMPLER_NORMALIZED_COORDS, CL_SAMPLER_ADDRESSING_MODE, CL_SAMPLER_FILTER_MODE},
        CL_INVALID_VALUE);
    return create_sampler(context, given.value_or(CL_SAMPLER_NORMALIZED_COORDS, CL_TRUE),
                          given.value_or(CL_SAMPLER_ADDRESSING_MODE, CL_ADDRESS_CLAMP),
                          given.value_or(CL_SAMPLER_FILTER_MODE, CL_FILTER_NEAREST), given.words());
  });
}

cl_int clRetainSampler(cl_sampler sampler) { return retain<Sampler>(sampler); }
cl_int clReleaseSampler(cl_sampler sampler) { return release<Sampler>(sampler); }

cl_int clGetSamplerInfo(cl_sampler handle, cl_sampler_info name, size_t size, void* value,
                        size_t* size_ret) {
  return with<Sampler>(handle, [&](Sampler& sampler) {
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_SAMPLER_REFERENCE_COUNT: return answer.as<cl_uint>(sampler.reference_count());
      case CL_SAMPLER_CONTEXT: return answer.as<cl_context>(sampler.context().handle());
      case CL_SAMPLER_NORMALIZED_COORDS: return answer.as<cl_bool>(sampler.is_normalized());
      case CL_SAMPLER_ADDRESSING_MODE: return answer.as<cl_addressing_mode>(sampler.addressing());
      case CL_SAMPLER_FILTER_MODE: return answer.as<cl_filter_mode>(sampler.filter());
      case CL_SAMPLER_PROPERTIES: return answer.list<cl_properties>(sampler.property_list());
      default: Answer::unknown();
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
