#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include <CL/cl.h>

#include "compiler/abi/program.h"
#include "runtime/core/handles.h"
#include "runtime/core/program.h"
#include "runtime/core/queue/command.h"
#include "runtime/core/queue/queue.h"

namespace r600cl::runtime {

// As OpenCL allows, setting an argument is not synchronised with other calls on the same kernel.
// It never reallocates, so a race gives an odd argument or an error, and nothing worse.
class Kernel : public InContext<Kind::Kernel, cl_kernel> {
 public:
  // The kernel on one device.
  struct DeviceCode {
    std::shared_ptr<const compiler::Program> compiled;  // null if not built for the device
    std::shared_ptr<const LoadedProgram> loaded;
    const compiler::Kernel* kernel = nullptr;
    bool has_doubtful_compare_exchange = false;  // the constructor finds out
  };

  // `code` is by device. Throws unless all the builds have the kernel, with the same arguments.
  Kernel(Program& program, std::string_view name, std::vector<DeviceCode> code);
  ~Kernel() override;

  Program& program() const { return *program_; }
  const std::string& name() const { return definition_->name; }
  // OpenCL shows them only for a program that has its source.
  std::string_view attributes() const {
    return program_->origin() == Program::Origin::Source ? definition_->attributes
                                                         : std::string_view();
  }
  std::span<const compiler::Argument> parameters() const;  // those that the source declares

  // Null if the program is not built for the device.
  const compiler::Kernel* compiled_for(size_t device) const { return code_[device].kernel; }

  bool has_doubtful_compare_exchange(size_t device) const {
    return code_[device].has_doubtful_compare_exchange;
  }

  // The argument is of the kind that its parameter takes. Memory objects are not kept alive.
  void set_value(size_t index, const void* bytes);
  void set_memory(size_t index, const Memory* memory);
  void set_local(size_t index, u64 bytes);
  void set_sampler(size_t index, u32 bits);

  // Another kernel of the same function, with the arguments as they are now.
  Ref<Kernel> clone() const;

  // "argument 1 (out) of kernel blur", and then the fault.
  std::string describe_argument(size_t index, std::string_view fault) const;

  // What a work-group needs with the arguments that are set.
  u64 local_bytes(size_t device) const;

  // Takes the arguments as they are now. Throws if one is not set, or has been destroyed.
  Command launch(const Queue& queue, const LaunchRange& range) const;

 private:
  struct Argument {
    bool is_set = false;
    WeakRef memory;  // empty for NULL
    u64 number = 0;  // a local argument's bytes, or a sampler's bits
    size_t value_offset = 0;
  };

  LaunchArgument take_argument(size_t index, size_t device, Command& command) const;

  Ref<Program> program_;
  std::vector<DeviceCode> code_;
  const compiler::Kernel* definition_ = nullptr;
  std::vector<Argument> arguments_;
  std::vector<std::byte> values_;
};

}  // namespace r600cl::runtime
