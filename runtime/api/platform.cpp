#include "runtime/api/platform.h"

#include <CL/cl_ext.h>
#include <fmt/format.h>

#include "compiler/abi/language.h"
#include "runtime/api/answer.h"
#include "runtime/api/entry.h"
#include "support/installation.h"

namespace r600cl::runtime {
namespace {

// The wrapper of the calls that have no context, and so no error callback.
template <class Body>
cl_int guarded(Body body) noexcept {
  try {
    body();
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return current_error_code();
  }
}

// NULL stands for our platform.
void check_platform(cl_platform_id platform) {
  if (platform != nullptr) checked<Platform>(platform);
}

void check_list_request(cl_uint room, const void* list, const cl_uint* count) {
  require(list == nullptr ? count != nullptr : room != 0, CL_INVALID_VALUE,
          "there is no place for the answer");
}

std::vector<std::string_view> extension_names(bool with_doubles) {
  std::vector<std::string_view> names(compiler::kLanguageExtensions.begin(),
                                      compiler::kLanguageExtensions.end());
  if (with_doubles) {
    names.insert(names.end(), compiler::kDoubleExtensions.begin(),
                 compiler::kDoubleExtensions.end());
  }
  names.insert(names.end(),
               {"cl_khr_icd", "cl_amd_device_attribute_query", "cl_r600cl_kernel_code"});
  return names;
}

}  // namespace

std::string opencl_version() {
  return fmt::format("OpenCL {}.{} r600cl {}", CL_VERSION_MAJOR(kVersion),
                     CL_VERSION_MINOR(kVersion), product_version());
}

std::string extensions(bool with_doubles) {
  return fmt::format("{}", fmt::join(extension_names(with_doubles), " "));
}

std::vector<cl_name_version> extensions_with_version(bool with_doubles) {
  std::vector<cl_name_version> all;
  for (const std::string_view name : extension_names(with_doubles)) {
    all.push_back(name_with_version(name, CL_MAKE_VERSION(1, 0, 0)));
  }
  return all;
}

cl_name_version name_with_version(std::string_view name, cl_version version) {
  cl_name_version entry{.version = version};
  name.copy(entry.name, sizeof entry.name - 1);
  return entry;
}

std::vector<Device*> devices_of_type(cl_device_type type) {
  constexpr cl_device_type kKnown = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU |
                                    CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_ACCELERATOR |
                                    CL_DEVICE_TYPE_CUSTOM;
  const bool all = (type & CL_DEVICE_TYPE_ALL) == CL_DEVICE_TYPE_ALL;
  require(all || (type != 0 && (type & ~kKnown) == 0), CL_INVALID_DEVICE_TYPE,
          "there is no such type of device");
  std::vector<Device*> found;
  for (const Ref<Device>& device : Platform::devices()) {
    const bool is_default = (type & CL_DEVICE_TYPE_DEFAULT) != 0 && found.empty();
    if (is_default || (type & CL_DEVICE_TYPE_GPU) != 0) found.push_back(device.get());
  }
  require(!found.empty(), CL_DEVICE_NOT_FOUND, "there is no device of that type");
  return found;
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint num_entries, cl_platform_id* platforms, cl_uint* num_platforms) {
  return guarded([&] {
    check_list_request(num_entries, platforms, num_platforms);
    if (platforms != nullptr) *platforms = Platform::instance().handle();
    if (num_platforms != nullptr) *num_platforms = 1;
  });
}

[[gnu::visibility("default")]] cl_int clGetPlatformInfo(cl_platform_id platform,
                                                        cl_platform_info name, size_t size,
                                                        void* value, size_t* size_ret) {
  return guarded([&] {
    check_platform(platform);
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_PLATFORM_PROFILE: return answer.text(kProfile);
      case CL_PLATFORM_VERSION: return answer.text(opencl_version());
      case CL_PLATFORM_NAME:
      case CL_PLATFORM_VENDOR: return answer.text("r600cl");
      case CL_PLATFORM_EXTENSIONS: return answer.text(extensions(false));
      case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
        return answer.list<cl_name_version>(extensions_with_version(false));
      case CL_PLATFORM_NUMERIC_VERSION: return answer.as<cl_version>(kVersion);
      case CL_PLATFORM_HOST_TIMER_RESOLUTION: return answer.as<cl_ulong>(0);
      case CL_PLATFORM_ICD_SUFFIX_KHR: return answer.text("R600CL");
      default: Answer::unknown();
    }
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint num_entries,
                      cl_device_id* devices, cl_uint* num_devices) {
  return guarded([&] {
    check_platform(platform);
    check_list_request(num_entries, devices, num_devices);
    if (num_devices != nullptr) *num_devices = 0;
    const std::vector<Device*> found = devices_of_type(type);
    for (size_t i = 0; devices != nullptr && i < num_entries && i < found.size(); ++i) {
      devices[i] = found[i]->handle();
    }
    if (num_devices != nullptr) *num_devices = found.size();
  });
}

// These are hints. The compiler is another process, so there is nothing here to unload.
cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return with<Platform>(platform, [](Platform&) {});
}

}  // extern "C"

}  // namespace r600cl::runtime
