#include "runtime/core/sampler.h"

#include "compiler/abi/abi.h"
#include "runtime/core/error.h"

namespace r600cl::runtime {
namespace {

using namespace compiler::sampler_bits;

u32 addressing_bits(cl_addressing_mode addressing) {
  switch (addressing) {
    case CL_ADDRESS_NONE: return kAddressNone;
    case CL_ADDRESS_CLAMP_TO_EDGE: return kAddressClampToEdge;
    case CL_ADDRESS_CLAMP: return kAddressClamp;
    case CL_ADDRESS_REPEAT: return kAddressRepeat;
    case CL_ADDRESS_MIRRORED_REPEAT: return kAddressMirroredRepeat;
    default: fail(CL_INVALID_VALUE, "there is no such addressing mode");
  }
}

u32 filter_bits(cl_filter_mode filter) {
  switch (filter) {
    case CL_FILTER_NEAREST: return kFilterNearest;
    case CL_FILTER_LINEAR: return kFilterLinear;
    default: fail(CL_INVALID_VALUE, "there is no such filter mode");
  }
}

}  // namespace

Sampler::Sampler(Context& context, bool normalized, cl_addressing_mode addressing,
                 cl_filter_mode filter, std::vector<cl_properties> property_list)
    : InContext(context),
      normalized_(normalized),
      addressing_(addressing),
      filter_(filter),
      property_list_(std::move(property_list)),
      bits_((normalized ? kNormalized : 0) | addressing_bits(addressing) | filter_bits(filter)) {}

}  // namespace r600cl::runtime
