#include "runtime/core/printf/buffer.h"

#include <fmt/core.h>

#include "compiler/abi/printf.h"
#include "runtime/core/printf/records.h"
#include "support/log.h"

namespace r600cl::runtime {
namespace {

constexpr compiler::PrintfHeader kEmpty;
constexpr u64 kBytes = sizeof kEmpty + compiler::kPrintfBufferBytes;

}  // namespace

BufferArgument PrintfBuffer::argument() const { return {.storage = &storage_, .size = kBytes}; }

Ticket PrintfBuffer::submit(Engine& engine, const GpuCommand& launch, Interval* timing) {
  copy_ = allocate_host_memory(kBytes);
  storage_ = engine.create_storage(kBytes);
  engine.submit(
      WriteCommand{.source = &kEmpty, .destination = &storage_, .extent = {sizeof kEmpty}});
  const Ticket launched = engine.submit(launch, timing);
  try {
    return engine.submit(
        ReadCommand{.source = &storage_, .destination = copy_.get(), .extent = {kBytes}});
  } catch (const std::exception&) {
    engine.wait(launched);  // which still has `timing`
    throw;
  }
}

void PrintfBuffer::print() const noexcept {
  try {
    if (print_records(stdout, copy_.get(), program_->constants)) return;
    log_message(fmt::format("kernel {} filled its printf buffer of {} bytes; later calls are lost",
                            kernel_.name, compiler::kPrintfBufferBytes));
  } catch (const std::exception&) {
    log_message("the host has no memory left for the output of printf");
  }
}

}  // namespace r600cl::runtime
