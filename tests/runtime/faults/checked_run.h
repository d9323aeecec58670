// What the runs share: counting errors, and keeping a model in step with the commands.
#pragma once

#include <algorithm>
#include <span>
#include <utility>

#include <unistd.h>

#include "tests/harness/opencl.h"
#include "tests/runtime/faults/runs.h"

namespace r600cl::test {

// For what the driver's threads bring about. The limit only keeps a failure from hanging.
template <class Condition>
bool soon(Condition holds) {
  for (int wait = 0; wait < 20'000 && !holds(); ++wait) usleep(1000);
  return holds();
}

template <class Model>
class CheckedRun {
 protected:
  using Effect = void (*)(Model&, u32);

  bool ok(cl_int status) {
    if (status == CL_SUCCESS) return true;
    ++result_.errors;
    constexpr std::array kExpected = {CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES,
                                      CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_BUILD_PROGRAM_FAILURE,
                                      CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST};
    expect(std::ranges::count(kExpected, status) != 0, "an error code names no cause");
    return false;
  }

  void expect(bool holds, const char* otherwise) {
    if (!holds) result_.wrong = otherwise;
  }

  // Fills `devices`, if there are as many.
  bool find(std::span<cl_device_id> devices) {
    cl_platform_id platform = nullptr;
    const bool found = clGetPlatformIDs(1, &platform, nullptr) == CL_SUCCESS &&
                       clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, devices.size(), devices.data(),
                                      nullptr) == CL_SUCCESS &&
                       devices.back() != nullptr;
    result_.errors += found ? 0 : 1;
    return found;
  }

  template <class Holder, class Function, class... Arguments>
  bool make(Holder& holder, Function function, const Arguments&... arguments) {
    cl_int status = CL_SUCCESS;
    holder = Holder(function(arguments..., &status));
    expect((holder.get() != nullptr) == (status == CL_SUCCESS), "a handle belies its code");
    return ok(status);
  }

  // If the command completes, settle() applies its effect to the model. Gives its event, or null.
  template <class Function, class... Arguments>
  cl_event enqueue(Effect effect, u32 value, Function function, const Arguments&... arguments) {
    cl_event event = nullptr;
    if (!ok(function(arguments..., 0, nullptr, &event))) return nullptr;
    commands_.at(count_++) = {Event(event), effect, value};
    return event;
  }

  // A command that failed has had no effect, or else its target can no longer be read.
  void settle(cl_command_queue queue) {
    ok(clFinish(queue));
    for (Command& command : std::span(commands_).first(std::exchange(count_, 0))) {
      cl_int status = CL_QUEUED;
      clGetEventInfo(command.event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status,
                     nullptr);
      expect(status <= CL_COMPLETE, "a command outlasted clFinish");
      if (ok(status)) command.effect(model_, command.value);
      command.event.reset();
    }
  }

  template <class Words>
  void compare(cl_command_queue queue, cl_mem buffer, const Words& expected) {
    Words found{};
    if (ok(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof found, found.data(), 0, nullptr,
                               nullptr))) {
      expect(found == expected, "a read gave wrong data");
    }
  }

  RunResult result_;
  Model model_{};

 private:
  struct Command {
    Event event;
    Effect effect = nullptr;
    u32 value = 0;
  };

  std::array<Command, 3> commands_;
  size_t count_ = 0;
};

}  // namespace r600cl::test
