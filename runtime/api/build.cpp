// Building, compiling and linking. Each is over when its call returns, with a callback too.
#include <algorithm>

#include "runtime/api/entry.h"
#include "runtime/api/program.h"

namespace r600cl::runtime {
namespace {

using Callback = void(CL_CALLBACK*)(cl_program program, void* user_data);

template <class Item>
std::span<const Item> checked_list(cl_uint count, const Item* items) {
  require((count == 0) == (items == nullptr), CL_INVALID_VALUE, "a list and its length disagree");
  return {items, count};
}

void check_callback(Callback notify, const void* user_data) {
  require(notify != nullptr || user_data == nullptr, CL_INVALID_VALUE,
          "there is user data but no callback");
}

Program::Done when_done(cl_program program, Callback notify, void* user_data) {
  check_callback(notify, user_data);
  return [=] {
    if (notify != nullptr) notify(program, user_data);
  };
}

std::string text_of(const char* options) { return options != nullptr ? options : ""; }

// An empty list stands for all of the program's.
std::vector<size_t> chosen_devices(const Program& program, std::span<const cl_device_id> list) {
  if (list.empty()) return {program.devices().begin(), program.devices().end()};
  std::vector<size_t> devices;
  for (const cl_device_id device : list) devices.push_back(checked_program_device(program, device));
  return devices;
}

std::vector<compiler::IncludedFile> checked_headers(std::span<const cl_program> programs,
                                                    std::span<const char* const> names) {
  std::vector<compiler::IncludedFile> headers;
  for (size_t i = 0; i < programs.size(); ++i) {
    const Ref<Program> header = checked<Program>(programs[i]);
    require(header->origin() == Program::Origin::Source, CL_INVALID_OPERATION,
            "a header has no source");
    require(names[i] != nullptr, CL_INVALID_VALUE, "a header's name is NULL");
    headers.push_back({.path = names[i], .contents = header->source()});
  }
  return headers;
}

// A build for each device of the list, or of the context if that is empty.
std::vector<Program::Build> empty_builds(const Context& context,
                                         std::span<const cl_device_id> list) {
  std::vector<Program::Build> builds;
  const auto add = [&](size_t device) {
    if (std::ranges::count(builds, device, &Program::Build::device) == 0) {
      builds.push_back({.device = device});
    }
  };
  for (const cl_device_id device : list) add(checked_device(context, device));
  for (size_t device = 0; list.empty() && device < context.devices().size(); ++device) add(device);
  return builds;
}

// A device for which none of the programs is compiled is left out.
Program::LinkInputs checked_inputs(const Program& output, std::span<const cl_program> programs) {
  require(!programs.empty(), CL_INVALID_VALUE, "there is no program to link");
  Program::LinkInputs inputs;
  for (const cl_program handle : programs) {
    const Ref<Program> program = checked<Program>(handle);
    require(&program->context() == &output.context(), CL_INVALID_PROGRAM,
            "a program belongs to another context");
    for (const Program::Build& build : program->builds()) {
      if (std::ranges::count(output.devices(), build.device) == 0) continue;
      require(build.status != CL_BUILD_IN_PROGRESS, CL_INVALID_OPERATION,
              "another thread is building one of the programs");
      if (build.binary && build.type != compiler::BinaryType::Executable) {
        inputs[build.device].push_back(build.binary);
      }
    }
  }
  const auto is_complete = [&](const auto& input) {
    return input.second.size() == programs.size();
  };
  require(!inputs.empty() && std::ranges::all_of(inputs, is_complete), CL_INVALID_OPERATION,
          "a program is neither a compiled object nor a library for the device");
  return inputs;
}

}  // namespace

extern "C" {

cl_int clBuildProgram(cl_program handle, cl_uint num_devices, const cl_device_id* device_list,
                      const char* options, Callback notify, void* user_data) {
  return with<Program>(handle, [&](Program& program) {
    const Program::Done done = when_done(handle, notify, user_data);
    program.build(chosen_devices(program, checked_list(num_devices, device_list)), text_of(options),
                  done);
  });
}

cl_int clCompileProgram(cl_program handle, cl_uint num_devices, const cl_device_id* device_list,
                        const char* options, cl_uint num_headers, const cl_program* headers,
                        const char** header_names, Callback notify, void* user_data) {
  return with<Program>(handle, [&](Program& program) {
    const Program::Done done = when_done(handle, notify, user_data);
    program.compile(chosen_devices(program, checked_list(num_devices, device_list)),
                    text_of(options),
                    checked_headers(checked_list(num_headers, headers),
                                    checked_list(num_headers, header_names)),
                    done);
  });
}

// A link that began gives its program even if it fails, as that holds the log.
cl_program clLinkProgram(cl_context handle, cl_uint num_devices, const cl_device_id* device_list,
                         const char* options, cl_uint num_programs, const cl_program* programs,
                         Callback notify, void* user_data, cl_int* errcode_ret) {
  cl_program linked = nullptr;
  const auto link = [&](Context& context) {
    check_callback(notify, user_data);
    if (const std::string fault = compiler::check_link_options(text_of(options)); !fault.empty()) {
      throw Error(CL_INVALID_LINKER_OPTIONS, fault);
    }
    const Ref<Program> program =
        make<Program>(context, Program::Origin::Link,
                      empty_builds(context, checked_list(num_devices, device_list)));
    const Program::LinkInputs inputs =
        checked_inputs(*program, checked_list(num_programs, programs));
    linked = hand_out(program);
    program->link(inputs, text_of(options), when_done(linked, notify, user_data));
  };
  set_error(errcode_ret, with<Context>(handle, link));
  return linked;
}

}  // extern "C"

}  // namespace r600cl::runtime
