#include "simulator/drm/client.h"

#include <algorithm>
#include <cerrno>

#include "simulator/drm/error.h"
#include "simulator/drm/queries.h"
#include "simulator/drm/relocate.h"

namespace r600cl::sim {
namespace {

// An offset for mmap holds the handle above the offset into its object.
constexpr u32 kHandleShift = 32;

template <class T>
std::span<const T> user_array(u64 pointer, u64 count) {
  if (pointer == 0 && count != 0) throw IoctlError(EFAULT);
  return {reinterpret_cast<const T*>(pointer), count};
}

struct Chunks {
  std::span<const u32> words;
  std::span<const u32> table;
  u32 flags = 0;
  u32 ring = RADEON_CS_RING_GFX;
};

Chunks read_chunks(const drm_radeon_cs& request) {
  Chunks chunks;
  for (const u64 pointer : user_array<u64>(request.chunks, request.num_chunks)) {
    const drm_radeon_cs_chunk& chunk = user_array<drm_radeon_cs_chunk>(pointer, 1)[0];
    const auto contents = user_array<u32>(chunk.chunk_data, chunk.length_dw);
    if (chunk.chunk_id == RADEON_CHUNK_ID_RELOCS) chunks.table = contents;
    if (chunk.chunk_id != RADEON_CHUNK_ID_IB && chunk.chunk_id != RADEON_CHUNK_ID_FLAGS) continue;
    if (contents.empty()) throw IoctlError(EINVAL, "a chunk is empty");
    if (chunk.chunk_id == RADEON_CHUNK_ID_IB) {
      chunks.words = contents;
    } else {
      chunks.flags = contents[0];
      if (contents.size() > 1) chunks.ring = contents[1];
    }
  }
  if ((chunks.flags & RADEON_CS_USE_VM) != 0 || chunks.ring > RADEON_CS_RING_DMA) {
    throw IoctlError(EINVAL, "virtual memory and the video engines are not simulated");
  }
  if (chunks.words.size() > kCommandPoolWords) {
    throw IoctlError(EINVAL, fmt::format("{} words are more than the pool of command buffers holds",
                                         chunks.words.size()));
  }
  return chunks;
}

// Strict mode moves every object between submissions, by a distance that also sets high bits.
u64 address_shift(Card& card) {
  if (!card.options.core.strict) return 0;
  const u32 noise = (card.options.core.seed + ++card.submissions) * 0x9E3779B9U;
  return (noise >> 8) * kPageBytes;
}

}  // namespace

template <class Work>
int Client::guarded(Work work) noexcept {
  try {
    return work();
  } catch (const IoctlError& error) {
    if (*error.what() != '\0') report(error.what());
    return -error.number();
  } catch (const Refusal& refusal) {
    report(refusal.what());
    return -EINVAL;
  } catch (const std::exception&) {  // the host has no memory, or no thread, to spare
    return -ENOMEM;
  }
}

void Client::report(std::string_view reason) const noexcept {
  try {
    card_->options.report(fmt::format("the simulated {}'s Linux driver refuses a request: {}",
                                      card_->chip.name, reason));
  } catch (const std::bad_alloc&) {
    log_message(reason);
  }
}

int Client::ioctl(unsigned long request, void* argument) noexcept {
  if (argument == nullptr) return -EFAULT;
  return guarded([&] { return carry_out(request, argument); });
}

int Client::carry_out(unsigned long request, void* argument) {
  // Linux reads only the low half, and some callers sign-extend it.
  switch (static_cast<u32>(request)) {
    case DRM_IOCTL_VERSION: return answer_version(*static_cast<drm_version*>(argument));
    case DRM_IOCTL_RADEON_INFO:
      return answer_info(*card_, *static_cast<drm_radeon_info*>(argument));
    case DRM_IOCTL_RADEON_GEM_INFO:
      return answer_memory_info(*card_, *static_cast<drm_radeon_gem_info*>(argument));
    case DRM_IOCTL_RADEON_GEM_CREATE: return create(*static_cast<drm_radeon_gem_create*>(argument));
    case DRM_IOCTL_GEM_CLOSE: return close(static_cast<drm_gem_close*>(argument)->handle);
    case DRM_IOCTL_RADEON_GEM_MMAP: {
      auto& where = *static_cast<drm_radeon_gem_mmap*>(argument);
      look_up(where.handle);
      where.addr_ptr = u64{where.handle} << kHandleShift;
      return 0;
    }
    case DRM_IOCTL_RADEON_GEM_BUSY: {
      auto& busy = *static_cast<drm_radeon_gem_busy*>(argument);
      const auto object = look_up(busy.handle);
      busy.domain = card_->memory.domain_of(*object);
      return card_->ring.has_signalled(object->last_fence) ? 0 : -EBUSY;
    }
    case DRM_IOCTL_RADEON_GEM_WAIT_IDLE:
      return card_->ring.wait(
          look_up(static_cast<drm_radeon_gem_wait_idle*>(argument)->handle)->last_fence);
    case DRM_IOCTL_RADEON_CS: return submit(*static_cast<drm_radeon_cs*>(argument));
    default: return -EINVAL;
  }
}

std::shared_ptr<GemObject> Client::look_up(u32 handle) {
  const std::lock_guard lock(mutex_);
  if (handle == 0 || handle > objects_.size() || !objects_[handle - 1]) throw IoctlError(ENOENT);
  return objects_[handle - 1];
}

int Client::create(drm_radeon_gem_create& request) {
  auto object = card_->memory.create(request.size, request.initial_domain, request.flags);
  if (card_->options.core.strict) object->pages().dirty();
  request.size = object->size();

  const std::lock_guard lock(mutex_);
  auto slot = std::ranges::find(objects_, nullptr);  // as in Linux, the lowest free handle
  if (slot == objects_.end()) slot = objects_.emplace(slot);
  *slot = std::move(object);
  request.handle = slot - objects_.begin() + 1;
  return 0;
}

int Client::close(u32 handle) {
  std::shared_ptr<GemObject> object;  // released after the lock
  const std::lock_guard lock(mutex_);
  if (handle != 0 && handle <= objects_.size()) object.swap(objects_[handle - 1]);
  return object ? 0 : -EINVAL;
}

std::vector<ListedObject> Client::look_up_table(std::span<const u32> words) {
  const std::span entries(reinterpret_cast<const drm_radeon_cs_reloc*>(words.data()),
                          words.size_bytes() / sizeof(drm_radeon_cs_reloc));
  std::vector<ListedObject> objects;
  objects.reserve(entries.size());
  for (const drm_radeon_cs_reloc& entry : entries) {
    const bool written = entry.write_domain != 0;
    const u32 domains = written ? entry.write_domain : entry.read_domains;
    if (domains == 0 || (domains & RADEON_GEM_DOMAIN_CPU) != 0) {
      throw IoctlError(EINVAL, "an object must be listed for VRAM or GTT");
    }
    objects.push_back(
        {look_up(entry.handle), domains, written, entry.flags & RADEON_RELOC_PRIO_MASK});
  }
  return objects;
}

int Client::submit(const drm_radeon_cs& request) {
  const Chunks chunks = read_chunks(request);
  Job job{.objects = look_up_table(chunks.table)};
  Submission& submission = job.submission;
  submission.windows = card_->memory.make_resident(job.objects, address_shift(*card_));
  if (chunks.words.empty()) return 0;
  submission.engine = chunks.ring == RADEON_CS_RING_DMA ? Engine::Dma : Engine::Graphics;
  submission.words.assign(chunks.words.begin(), chunks.words.end());
  relocate(card_->chip, submission, (chunks.flags & RADEON_CS_KEEP_TILING_FLAGS) != 0);
  return card_->ring.submit(std::move(job));
}

int Client::map(u64 offset, size_t bytes, void** address) noexcept {
  return guarded([&] {
    auto object = look_up(offset >> kHandleShift);
    const u32 start = static_cast<u32>(offset);
    if (bytes == 0 || start % kPageBytes != 0 || !fits_within(start, bytes, object->size())) {
      return -EINVAL;
    }
    // One access would move the whole object, and a large one could end in SIGBUS.
    card_->options.require(
        card_->chip.is_apu || (object->first_domains() & RADEON_GEM_DOMAIN_VRAM) == 0,
        hw::Rule::MappedVram, "an object of {} bytes, created in VRAM, is being mapped",
        object->size());
    card_->memory.make_visible(*object);
    *address = object->memory().data() + start;
    const std::lock_guard lock(mutex_);
    mappings_.emplace(*address, std::move(object));
    return 0;
  });
}

void Client::unmap(void* address, size_t /*bytes*/) noexcept {
  decltype(mappings_)::node_type mapping;  // released after the lock
  const std::lock_guard lock(mutex_);
  mapping = mappings_.extract(address);
}

}  // namespace r600cl::sim
