#include "runtime/core/context.h"

#include <algorithm>
#include <set>

#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "runtime/api/platform.h"

namespace r600cl::runtime {
namespace {

using ErrorFunction = decltype(ErrorCallback::function);

// With the zero that ends them; empty for NULL.
std::vector<cl_context_properties> checked_properties(const cl_context_properties* properties) {
  if (properties == nullptr) return {};
  std::set<cl_context_properties> given;
  const cl_context_properties* at = properties;
  for (; *at != 0; at += 2) {
    require(given.insert(at[0]).second, CL_INVALID_PROPERTY, "a property is given twice");
    switch (at[0]) {
      case CL_CONTEXT_PLATFORM: checked<Platform>(reinterpret_cast<cl_platform_id>(at[1])); break;
      case CL_CONTEXT_INTEROP_USER_SYNC:  // of no effect, as nothing is shared with other APIs
        require(at[1] == CL_TRUE || at[1] == CL_FALSE, CL_INVALID_PROPERTY,
                "CL_CONTEXT_INTEROP_USER_SYNC is neither CL_TRUE nor CL_FALSE");
        break;
      default:
        fail(CL_INVALID_PROPERTY,
             "a context takes only CL_CONTEXT_PLATFORM and CL_CONTEXT_INTEROP_USER_SYNC");
    }
  }
  return {properties, at + 1};
}

std::vector<Device*> checked_devices(cl_uint count, const cl_device_id* handles) {
  require(count != 0 && handles != nullptr, CL_INVALID_VALUE, "no device is given");
  std::vector<Device*> devices;
  for (const cl_device_id handle : std::span(handles, count)) {
    Device* device = checked<Device>(handle).get();
    if (std::ranges::find(devices, device) == devices.end()) devices.push_back(device);
  }
  return devices;
}

// The callback hears of a failure even here, where there is no context yet.
template <class Devices>
cl_context create_context(const cl_context_properties* properties, Devices devices,
                          ErrorCallback on_error, cl_int* errcode_ret,
                          const char* function = __builtin_FUNCTION()) noexcept {
  try {
    auto list = checked_properties(properties);
    require(on_error.function != nullptr || on_error.user_data == nullptr, CL_INVALID_VALUE,
            "there is user data but no callback");
    const cl_context context = hand_out(make<Context>(devices(), std::move(list), on_error));
    set_error(errcode_ret, CL_SUCCESS);
    return context;
  } catch (const std::exception&) {
    set_error(errcode_ret, report_current_error(function, on_error));
    return nullptr;
  }
}

}  // namespace

extern "C" {

cl_context clCreateContext(const cl_context_properties* properties, cl_uint num_devices,
                           const cl_device_id* devices, ErrorFunction notify, void* user_data,
                           cl_int* errcode_ret) {
  return create_context(
      properties, [&] { return checked_devices(num_devices, devices); }, {notify, user_data},
      errcode_ret);
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   ErrorFunction notify, void* user_data, cl_int* errcode_ret) {
  return create_context(
      properties, [&] { return devices_of_type(type); }, {notify, user_data}, errcode_ret);
}

cl_int clRetainContext(cl_context context) { return retain<Context>(context); }
cl_int clReleaseContext(cl_context context) { return release<Context>(context); }

cl_int clSetContextDestructorCallback(cl_context handle, ContextDestructorCallback function,
                                      void* user_data) {
  return with<Context>(handle, [&](Context& context) {
    require(function != nullptr, CL_INVALID_VALUE, "the callback is NULL");
    context.add_destructor_callback(function, user_data);
  });
}

cl_int clGetContextInfo(cl_context handle, cl_context_info name, size_t size, void* value,
                        size_t* size_ret) {
  return with<Context>(handle, [&](Context& context) {
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_CONTEXT_REFERENCE_COUNT: return answer.as<cl_uint>(context.reference_count());
      case CL_CONTEXT_NUM_DEVICES: return answer.as<cl_uint>(context.devices().size());
      case CL_CONTEXT_PROPERTIES: return answer.list<cl_context_properties>(context.properties());
      case CL_CONTEXT_DEVICES: {
        std::vector<cl_device_id> devices;
        for (const Device* device : context.devices()) devices.push_back(device->handle());
        return answer.list<cl_device_id>(devices);
      }
      default: Answer::unknown();
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
