#include "runtime/core/kernel.h"

#include <algorithm>
#include <limits>

#include <fmt/core.h>

#include "compiler/abi/abi.h"
#include "runtime/core/error.h"
#include "runtime/core/memory/image.h"
#include "runtime/gpu/compare_exchange.h"

namespace r600cl::runtime {
namespace {

using compiler::ArgumentKind;

bool calls_printf(const compiler::Kernel& kernel) {
  return !kernel.arguments.empty() && kernel.arguments.back().kind == ArgumentKind::PrintfBuffer;
}

std::span<const compiler::Argument> declared_arguments(const compiler::Kernel& kernel) {
  return std::span(kernel.arguments)
      .first(kernel.arguments.size() - (calls_printf(kernel) ? 1 : 0));
}

// NULL if every call was optimised away.
BufferArgument provide_printf_buffer(const Kernel::DeviceCode& code, Command& command) {
  if (!code.kernel->arguments.back().written) return {};
  command.printf_buffer = std::make_unique<PrintfBuffer>(code.compiled, *code.kernel);
  return command.printf_buffer->argument();
}

bool take_same_arguments(const compiler::Kernel& first, const compiler::Kernel& second) {
  return std::ranges::equal(
      declared_arguments(first), declared_arguments(second),
      [](const auto& a, const auto& b) { return a.kind == b.kind && a.size == b.size; });
}

}  // namespace

Kernel::Kernel(Program& program, std::string_view name, std::vector<DeviceCode> code)
    : InContext(program.context()), program_(program), code_(std::move(code)) {
  for (const DeviceCode& built : code_) {
    if (definition_ == nullptr) definition_ = built.kernel;
  }
  if (definition_ == nullptr) {
    throw Error(CL_INVALID_KERNEL_NAME, fmt::format("the program has no kernel named '{}'", name));
  }
  for (DeviceCode& built : code_) {
    if (!built.compiled) continue;
    require(built.kernel != nullptr && take_same_arguments(*built.kernel, *definition_),
            CL_INVALID_KERNEL_DEFINITION, "the kernel differs between the program's devices");
    built.has_doubtful_compare_exchange =
        runtime::has_doubtful_compare_exchange(*built.kernel, built.compiled->family);
  }
  for (const compiler::Argument& parameter : parameters()) {
    arguments_.push_back({.value_offset = values_.size()});
    if (parameter.kind == ArgumentKind::Value) values_.resize(values_.size() + parameter.size);
  }
}

Kernel::~Kernel() { program_->kernel_destroyed(); }

std::span<const compiler::Argument> Kernel::parameters() const {
  return declared_arguments(*definition_);
}

void Kernel::set_value(size_t index, const void* bytes) {
  std::copy_n(static_cast<const std::byte*>(bytes), parameters()[index].size,
              values_.data() + arguments_[index].value_offset);
  arguments_[index].is_set = true;
}

void Kernel::set_memory(size_t index, const Memory* memory) {
  arguments_[index].memory = memory != nullptr ? WeakRef(memory->handle()) : WeakRef();
  arguments_[index].is_set = true;
}

void Kernel::set_local(size_t index, u64 bytes) {
  // Far more than any device has, and yet too little to overflow a sum.
  arguments_[index].number = std::min<u64>(bytes, std::numeric_limits<u32>::max());
  arguments_[index].is_set = true;
}

void Kernel::set_sampler(size_t index, u32 bits) {
  arguments_[index].number = bits;
  arguments_[index].is_set = true;
}

Ref<Kernel> Kernel::clone() const {
  Ref<Kernel> copy = program_->create_kernel(name());
  copy->arguments_ = arguments_;
  copy->values_ = values_;
  return copy;
}

u64 Kernel::local_bytes(size_t device) const {
  const compiler::Kernel& compiled = *compiled_for(device);
  u64 end = compiled.local_bytes;
  for (size_t i = 0; i < arguments_.size(); ++i) {
    const compiler::Argument& parameter = compiled.arguments[i];
    if (parameter.kind != ArgumentKind::Local || !arguments_[i].is_set) continue;
    compiler::place_local(end, arguments_[i].number, parameter.alignment);
  }
  return end;
}

Command Kernel::launch(const Queue& queue, const LaunchRange& range) const {
  const size_t device = queue.device_index();
  const DeviceCode& code = code_[device];
  Command command;
  command.program = code.loaded;
  if (code.kernel->checks) command.checked_program = code.compiled;
  command.values = values_;
  command.arguments.reserve(arguments_.size());
  command.uses.reserve(arguments_.size());
  for (size_t i = 0; i < arguments_.size(); ++i) {
    command.arguments.push_back(take_argument(i, device, command));
  }
  if (calls_printf(*code.kernel))
    command.arguments.emplace_back(provide_printf_buffer(code, command));
  const auto index = static_cast<size_t>(code.kernel - code.compiled->kernels.data());
  command.work = LaunchCommand{code.loaded.get(), index, range, command.arguments};
  return command;
}

LaunchArgument Kernel::take_argument(size_t index, size_t device, Command& command) const {
  const Argument& argument = arguments_[index];
  const compiler::Argument& parameter = compiled_for(device)->arguments[index];
  if (!argument.is_set) throw Error(CL_INVALID_KERNEL_ARGS, describe_argument(index, "is not set"));
  switch (parameter.kind) {
    case ArgumentKind::Value:
      return ValueArgument{
          std::span(command.values).subspan(argument.value_offset, parameter.size)};
    case ArgumentKind::Local: return LocalArgument{static_cast<u32>(argument.number)};
    case ArgumentKind::Sampler: return SamplerArgument{static_cast<u32>(argument.number)};
    default: break;
  }
  if (argument.memory.empty()) return BufferArgument{};

  Ref<Memory> held = argument.memory.lock<Memory>();
  if (!held) throw Error(CL_INVALID_KERNEL_ARGS, describe_argument(index, "has been released"));
  const Memory& memory = *held;
  // Programs do write to CL_MEM_READ_ONLY buffers. The flag is trusted only where it lets several
  // devices keep their copies.
  const bool stays_shared =
      context().devices().size() > 1 && (memory.flags() & CL_MEM_READ_ONLY) != 0;
  const bool written = parameter.written && !stays_shared;
  command.uses.push_back(
      {std::move(held), memory.range(), written ? Access::Update : Access::Read});
  const Storage* storage = &memory.contents().on_device[device].storage;
  if (parameter.is_buffer()) return BufferArgument{storage, memory.origin(), memory.size()};
  return ImageArgument{storage, static_cast<const Image&>(memory).record()};
}

std::string Kernel::describe_argument(size_t index, std::string_view fault) const {
  return fmt::format("argument {} ({}) of kernel {} {}", index, parameters()[index].name, name(),
                     fault);
}

}  // namespace r600cl::runtime
