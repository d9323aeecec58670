// The printf buffer of one launch, from the device to standard output.
#pragma once

#include <memory>

#include "compiler/abi/program.h"
#include "runtime/core/memory/host_memory.h"
#include "runtime/gpu/engine.h"

namespace r600cl::runtime {

// It takes no memory until the launch is submitted.
class PrintfBuffer {
 public:
  PrintfBuffer(std::shared_ptr<const compiler::Program> program, const compiler::Kernel& kernel)
      : program_(std::move(program)), kernel_(kernel) {}

  BufferArgument argument() const;

  // Empties the buffer, runs the launch and reads the buffer. Gives the ticket of the last.
  Ticket submit(Engine& engine, const GpuCommand& launch, Interval* timing);

  // Once that ticket is done, unless it failed.
  void print() const noexcept;

 private:
  std::shared_ptr<const compiler::Program> program_;
  const compiler::Kernel& kernel_;
  Storage storage_;
  HostMemory copy_;
};

}  // namespace r600cl::runtime
