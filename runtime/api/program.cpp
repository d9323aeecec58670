#include "runtime/api/program.h"

#include <algorithm>

#include <fmt/format.h>

#include "compiler/client/compiler.h"
#include "runtime/api/answer.h"
#include "runtime/api/entry.h"

namespace r600cl::runtime {
namespace {

// Each string is often a whole file, read with its byte-order mark or measured with its final NUL.
// Neither may end up in the middle of the source.
std::string join_source(cl_uint count, const char** strings, const size_t* lengths) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string source;
  for (cl_uint i = 0; i < count; ++i) {
    require(strings[i] != nullptr, CL_INVALID_VALUE, "one of the strings is NULL");
    const bool measured = lengths != nullptr && lengths[i] != 0;
    std::string_view text = measured ? std::string_view(strings[i], lengths[i]) : strings[i];
    while (text.ends_with('\0')) text.remove_suffix(1);
    if (i > 0 && text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
    source += text;
  }
  return source;
}

// Every binary gets its status before the first fault is thrown.
Ref<Program> load_binaries(Context& context, std::span<const cl_device_id> devices,
                           const size_t* lengths, const unsigned char** binaries,
                           cl_int* binary_status) {
  std::vector<Program::Build> builds;
  std::optional<Error> first_fault;
  for (size_t i = 0; i < devices.size(); ++i) {
    const size_t device = checked_device(context, devices[i]);
    const bool given = lengths[i] != 0 && binaries[i] != nullptr;
    const std::string fault = given
                                  ? compiler::check_binary({binaries[i], lengths[i]},
                                                           context.devices()[device]->chip().family)
                                  : "a binary is NULL or empty";
    const cl_int status = fault.empty() ? CL_SUCCESS : given ? CL_INVALID_BINARY : CL_INVALID_VALUE;
    if (binary_status != nullptr) binary_status[i] = status;
    if (status != CL_SUCCESS) {
      if (!first_fault) first_fault.emplace(status, fault);
    } else if (std::ranges::count(builds, device, &Program::Build::device) == 0) {
      builds.push_back({.device = device,
                        .binary = std::make_shared<Binary>(binaries[i], binaries[i] + lengths[i]),
                        .type = compiler::type_of({binaries[i], lengths[i]})});
    }
  }
  if (first_fault) throw Error(*first_fault);
  return make<Program>(context, Program::Origin::Binaries, std::move(builds));
}

// The answer is an array of the application's own pointers, any of which may be NULL.
void give_binaries(const Program& program, const Answer& answer) {
  const std::vector<Program::Build> builds = program.builds();
  auto* const* places = static_cast<u8**>(answer.reserve(builds.size() * sizeof(u8*)));
  for (size_t i = 0; places != nullptr && i < builds.size(); ++i) {
    if (places[i] != nullptr && builds[i].binary) std::ranges::copy(*builds[i].binary, places[i]);
  }
}

cl_program_binary_type binary_type(const Program::Build& build) {
  if (!build.binary) return CL_PROGRAM_BINARY_TYPE_NONE;
  switch (build.type) {
    case compiler::BinaryType::Object: return CL_PROGRAM_BINARY_TYPE_COMPILED_OBJECT;
    case compiler::BinaryType::Library: return CL_PROGRAM_BINARY_TYPE_LIBRARY;
    default: return CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
  }
}

void describe(Program& program, cl_program_info name, const Answer& answer) {
  switch (name) {
    case CL_PROGRAM_REFERENCE_COUNT: return answer.as<cl_uint>(program.reference_count());
    case CL_PROGRAM_CONTEXT: return answer.as<cl_context>(program.context().handle());
    case CL_PROGRAM_NUM_DEVICES: return answer.as<cl_uint>(program.devices().size());
    case CL_PROGRAM_SOURCE: return answer.text(program.source());
    case CL_PROGRAM_BINARIES: return give_binaries(program, answer);
    case CL_PROGRAM_DEVICES: {
      std::vector<cl_device_id> devices;
      for (const size_t device : program.devices()) {
        devices.push_back(program.context().devices()[device]->handle());
      }
      return answer.list<cl_device_id>(devices);
    }
    case CL_PROGRAM_BINARY_SIZES: {
      std::vector<size_t> sizes;
      for (const Program::Build& build : program.builds()) {
        sizes.push_back(build.binary ? build.binary->size() : 0);
      }
      return answer.list<size_t>(sizes);
    }
    case CL_PROGRAM_IL: return answer.list<u8>({});
    case CL_PROGRAM_SCOPE_GLOBAL_CTORS_PRESENT:
    case CL_PROGRAM_SCOPE_GLOBAL_DTORS_PRESENT: return answer.as<cl_bool>(CL_FALSE);
    case CL_PROGRAM_NUM_KERNELS: return answer.as<size_t>(program.kernel_names().size());
    case CL_PROGRAM_KERNEL_NAMES:
      return answer.text(fmt::format("{}", fmt::join(program.kernel_names(), ";")));
    default: Answer::unknown();
  }
}

}  // namespace

size_t checked_program_device(const Program& program, cl_device_id handle) {
  const size_t device = checked_device(program.context(), handle);
  require(std::ranges::count(program.devices(), device) != 0, CL_INVALID_DEVICE,
          "the program is not for the device");
  return device;
}

extern "C" {

cl_program clCreateProgramWithSource(cl_context handle, cl_uint count, const char** strings,
                                     const size_t* lengths, cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    require(count != 0 && strings != nullptr, CL_INVALID_VALUE, "no source is given");
    return make<Program>(context, join_source(count, strings, lengths));
  });
}

cl_program clCreateProgramWithBinary(cl_context handle, cl_uint num_devices,
                                     const cl_device_id* devices, const size_t* lengths,
                                     const unsigned char** binaries, cl_int* binary_status,
                                     cl_int* errcode_ret) {
  return create_with<Context>(handle, errcode_ret, [&](Context& context) {
    require(num_devices != 0 && devices != nullptr, CL_INVALID_VALUE, "no device is given");
    require(lengths != nullptr && binaries != nullptr, CL_INVALID_VALUE, "no binary is given");
    return load_binaries(context, {devices, num_devices}, lengths, binaries, binary_status);
  });
}

cl_int clRetainProgram(cl_program program) { return retain<Program>(program); }
cl_int clReleaseProgram(cl_program program) { return release<Program>(program); }

cl_int clGetProgramInfo(cl_program handle, cl_program_info name, size_t size, void* value,
                        size_t* size_ret) {
  return with<Program>(handle,
                       [&](Program& program) { describe(program, name, {size, value, size_ret}); });
}

cl_int clGetProgramBuildInfo(cl_program handle, cl_device_id device, cl_program_build_info name,
                             size_t size, void* value, size_t* size_ret) {
  return with<Program>(handle, [&](Program& program) {
    const std::vector<Program::Build> builds = program.builds();
    const Program::Build& build = *std::ranges::find(
        builds, checked_program_device(program, device), &Program::Build::device);
    const Answer answer(size, value, size_ret);
    switch (name) {
      case CL_PROGRAM_BUILD_STATUS: return answer.as<cl_build_status>(build.status);
      case CL_PROGRAM_BUILD_OPTIONS: return answer.text(build.options);
      case CL_PROGRAM_BUILD_LOG: return answer.text(build.log);
      case CL_PROGRAM_BINARY_TYPE: return answer.as<cl_program_binary_type>(binary_type(build));
      case CL_PROGRAM_BUILD_GLOBAL_VARIABLE_TOTAL_SIZE: return answer.as<size_t>(0);
      default: Answer::unknown();
    }
  });
}

}  // extern "C"

}  // namespace r600cl::runtime
