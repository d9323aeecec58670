#include "runtime/gpu/arguments.h"

#include <algorithm>
#include <cstring>

#include "runtime/gpu/device_memory.h"
#include "runtime/gpu/images.h"

namespace r600cl::runtime {
namespace {

using compiler::ArgumentKind;

bool overlap(const BufferArgument& a, const BufferArgument& b) {
  return a.storage != nullptr && a.storage == b.storage && a.offset < b.offset + b.size &&
         b.offset < a.offset + a.size;
}

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

void append_dwords(std::vector<i32>& dwords, std::span<const std::byte> bytes) {
  const size_t start = dwords.size();
  dwords.resize(start + divide_up(bytes.size(), sizeof(i32)));
  std::ranges::copy(bytes, reinterpret_cast<std::byte*>(dwords.data() + start));
}

}  // namespace

Block* block_of(const LaunchArgument& argument) {
  const Storage* storage = nullptr;
  if (const auto* buffer = std::get_if<BufferArgument>(&argument)) storage = buffer->storage;
  if (const auto* image = std::get_if<ImageArgument>(&argument)) storage = image->storage;
  return storage != nullptr ? &block_of(*storage) : nullptr;
}

bool are_disjoint(const compiler::Kernel& kernel, Arguments arguments) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const auto* written = std::get_if<BufferArgument>(&arguments[i]);
    if (written == nullptr || !kernel.arguments[i].written) continue;
    for (const LaunchArgument& argument : arguments) {
      const auto* other = std::get_if<BufferArgument>(&argument);
      if (other != nullptr && other != written && overlap(*written, *other)) return false;
    }
  }
  return true;
}

void lay_out(Arguments arguments, Launch& launch) {
  const compiler::Kernel& kernel = *launch.kernel;
  launch.arguments.resize(kernel.parameter_bytes - compiler::kFirstArgumentOffset);
  launch.local_bytes = kernel.local_bytes;

  for (size_t i = 0; i < arguments.size(); ++i) {
    const compiler::Argument& declared = kernel.arguments[i];
    const Block* const block = block_of(arguments[i]);
    const auto put = [&](std::span<const std::byte> bytes) {
      std::ranges::copy(bytes.first(std::min<size_t>(bytes.size(), declared.size)),
                        launch.arguments.data() + declared.offset - compiler::kFirstArgumentOffset);
    };
    const auto put_dword = [&](u64 value) { put(bytes_of(static_cast<u32>(value))); };
    const auto put_image = [&](const ImageArgument& image) {
      compiler::ImageRecord record = image.record;
      record.base = block->offset();
      put(bytes_of(record));
      if (declared.kind == ArgumentKind::WriteImage2D) return;
      launch.textures.push_back({.slot = declared.slot,
                                 .words = texture_words(record),
                                 .memory = DeviceMemory::slab_of(*block)});
    };
    std::visit(
        Overloaded{[&](const ValueArgument& value) { put(value.bytes); },
                   [&](const BufferArgument& buffer) {
                     put_dword(block != nullptr ? block->offset() + buffer.offset : 0);
                   },
                   [&](const LocalArgument& local) {
                     // Capped, so that the sum cannot wrap around before it is refused.
                     put_dword(compiler::place_local(launch.local_bytes,
                                                     std::min<u64>(local.bytes, 64 * kKiB),
                                                     declared.alignment));
                   },
                   put_image, [&](const SamplerArgument& sampler) { put_dword(sampler.bits); }},
        arguments[i]);
  }

  for (const compiler::SamplerSlot& slot : kernel.samplers) {
    launch.samplers.push_back(sampler_words(
        slot.argument ? std::get<SamplerArgument>(arguments[*slot.argument]).bits : slot.bits));
  }
}

LaunchInputs inputs_of(Arguments arguments, const Launch& launch) {
  const compiler::LaunchHeader& header = launch.header;
  LaunchInputs inputs;
  inputs.values.reserve(32);
  append_dwords(inputs.values, bytes_of(header.global_size));
  append_dwords(inputs.values, bytes_of(header.global_offset));
  for (const auto& dimension : header.dimensions) inputs.values.push_back(dimension.local_size);
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!launch.kernel->arguments[i].steers) continue;
    const LaunchArgument& argument = arguments[i];
    if (const auto* value = std::get_if<ValueArgument>(&argument)) {
      append_dwords(inputs.values, value->bytes);
    } else if (const auto* buffer = std::get_if<BufferArgument>(&argument)) {
      inputs.values.push_back(static_cast<i32>(buffer->offset));
    } else if (const auto* image = std::get_if<ImageArgument>(&argument)) {
      append_dwords(inputs.values, bytes_of(image->record));
    }
    if (const Block* block = block_of(argument))
      inputs.contents.push_back(block->last_write.number);
  }
  return inputs;
}

}  // namespace r600cl::runtime
