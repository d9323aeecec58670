#include "runtime/gpu/launch/arguments.h"

#include <algorithm>
#include <cstring>

#include "compiler/abi/image_types.h"
#include "runtime/gpu/launch/images.h"
#include "runtime/gpu/memory/device_memory.h"

namespace r600cl::runtime {
namespace {

bool overlap(const BufferArgument& a, const BufferArgument& b) {
  return a.storage != nullptr && a.storage == b.storage && a.offset < b.offset + b.size &&
         b.offset < a.offset + a.size;
}

template <class T>
std::span<const std::byte> bytes_of(const T& value) {
  return std::as_bytes(std::span(&value, 1));
}

void put(Launch& launch, const compiler::Argument& declared, std::span<const std::byte> bytes) {
  std::memcpy(&launch.parameters[declared.offset / sizeof(u32)], bytes.data(),
              std::min<size_t>(bytes.size(), declared.size));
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

void lay_out_values(Arguments arguments, Launch& launch) {
  const compiler::Kernel& kernel = *launch.kernel;
  launch.parameters.resize(divide_up<size_t>(kernel.parameter_bytes, sizeof(u32)));
  std::memcpy(launch.parameters.data(), &launch.header, sizeof launch.header);
  launch.local_bytes = kernel.local_bytes;

  for (size_t i = 0; i < arguments.size(); ++i) {
    const compiler::Argument& declared = kernel.arguments[i];
    if (const auto* value = std::get_if<ValueArgument>(&arguments[i])) {
      put(launch, declared, value->bytes);
    } else if (const auto* sampler = std::get_if<SamplerArgument>(&arguments[i])) {
      put(launch, declared, bytes_of(sampler->bits));
    } else if (const auto* local = std::get_if<LocalArgument>(&arguments[i])) {
      // Capped, so that the sum cannot wrap around before it is refused.
      const u32 bytes = std::min<u64>(local->bytes, 64 * kKiB);
      put(launch, declared,
          bytes_of(compiler::place_local(launch.local_bytes, bytes, declared.alignment)));
    } else if (is_written_image(declared)) {
      const compiler::ImageRecord& image = std::get<ImageArgument>(arguments[i]).record;
      const hw::TexelPacking packing =
          hw::texel_packing({image.channel_order, image.channel_data_type});
      std::memcpy(&launch.parameters[(declared.offset + sizeof image) / sizeof(u32)], &packing,
                  sizeof packing);
    }
  }
  for (const compiler::SamplerSlot& slot : kernel.samplers) {
    launch.samplers.push_back(sampler_words(
        slot.argument ? std::get<SamplerArgument>(arguments[*slot.argument]).bits : slot.bits));
  }
}

void lay_out_addresses(const hw::Chip& chip, Arguments arguments, Launch& launch) {
  for (size_t i = 0; i < arguments.size(); ++i) {
    const compiler::Argument& declared = launch.kernel->arguments[i];
    const Block* const block = block_of(arguments[i]);
    if (block == nullptr) continue;
    if (const auto* buffer = std::get_if<BufferArgument>(&arguments[i])) {
      put(launch, declared, bytes_of(static_cast<u32>(block->offset() + buffer->offset)));
      continue;
    }
    compiler::ImageRecord record = std::get<ImageArgument>(arguments[i]).record;
    record.base += block->offset();
    put(launch, declared, bytes_of(record));
    if (is_in_slab(declared)) continue;
    launch.textures.push_back(
        {.slot = declared.slot,
         .words = texture_words(chip, record, read_image_type(declared.kind)->axes() == 3),
         .memory = DeviceMemory::slab_of(*block)});
  }
}

}  // namespace r600cl::runtime
