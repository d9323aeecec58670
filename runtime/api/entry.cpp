#include "runtime/api/entry.h"

#include <fmt/core.h>

namespace r600cl::runtime {
namespace {

struct KindFacts {
  cl_int error;
  const char* name;
};

KindFacts facts_of(Kind kind) {
  switch (kind) {
    case Kind::Platform: return {CL_INVALID_PLATFORM, "platform"};
    case Kind::Device: return {CL_INVALID_DEVICE, "device"};
    case Kind::Context: return {CL_INVALID_CONTEXT, "context"};
    case Kind::Queue: return {CL_INVALID_COMMAND_QUEUE, "command queue"};
    case Kind::Memory: return {CL_INVALID_MEM_OBJECT, "memory object"};
    case Kind::Sampler: return {CL_INVALID_SAMPLER, "sampler"};
    case Kind::Program: return {CL_INVALID_PROGRAM, "program"};
    case Kind::Kernel: return {CL_INVALID_KERNEL, "kernel"};
    default: return {CL_INVALID_EVENT, "event"};
  }
}

}  // namespace

void refuse_handle(Kind expected) {
  const auto [error, name] = facts_of(expected);
  throw Error(error, fmt::format("the {} is NULL, released, or an object of another kind", name));
}

void refuse_if_inherited(Object& object) {
  if (!object.is_inherited() || object.owner() == nullptr) return;
  const auto [error, name] = facts_of(object.kind());
  throw Error(error,
              fmt::format("the {} was made before a fork, and only the parent can use it", name));
}

size_t checked_device(const Context& context, cl_device_id device) {
  const std::optional<size_t> index = context.index_of(device);
  require(index.has_value(), CL_INVALID_DEVICE, "the device is not one of the context's");
  return *index;
}

cl_int report_current_error(const char* function, const ErrorCallback& on_error) noexcept {
  if (!on_error) return current_error_code();
  try {
    std::string sentence = fmt::format("{}: {}", function, current_error_reason());
    if (!sentence.ends_with('.')) sentence += '.';
    on_error(sentence.c_str());
  } catch (const std::exception&) {
    on_error("A call failed, and the host has no memory left to say why.");
  }
  return current_error_code();
}

cl_int report_current_error(const char* function, const void* handle) noexcept {
  const Ref<Object> subject = find_object(handle);
  const Context* context = subject ? subject->owner() : nullptr;
  return report_current_error(function, context != nullptr ? context->on_error() : ErrorCallback());
}

}  // namespace r600cl::runtime
