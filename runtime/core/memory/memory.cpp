#include "runtime/core/memory/memory.h"

#include <cstring>

#include "support/settings.h"

namespace r600cl::runtime {
namespace {

// From this size up, contents given at creation go straight to a context's only device. Less is
// copied aside, which is cheaper than waiting for the GPU.
constexpr u64 kDirectUploadBytes = 4 * kMiB;

u64 bytes_of(const Extent& extent, const Pitches& pitches) {
  if (extent.slices > 1) return extent.slices * pitches.slice;
  return pitches.row != 0 ? extent.rows * pitches.row : extent.row_bytes;
}

// A context of several devices may give up any one's storage.
bool has_unified_memory(const Context& context) {
  return context.devices().size() == 1 && context.devices()[0]->facts().has_unified_memory;
}

HostMemory packed_copy(const WriteCommand& write) {
  const Extent& extent = write.extent;
  HostMemory copy = allocate_host_memory(extent.bytes());
  const auto* source = static_cast<const std::byte*>(write.source);
  for (u64 row = 0; row < extent.rows * extent.slices; ++row) {
    std::memcpy(copy.get() + row * extent.row_bytes, source + write.from.row_start(extent, row),
                extent.row_bytes);
  }
  return copy;
}

}  // namespace

// The destructor callbacks tell the application that its host memory is free, so they wait for the
// last commands that used the object.
struct Memory::DestructorCallbacks {
  Context* context;
  cl_mem handle;
  std::vector<Ticket> last_uses;  // by device
  std::vector<std::pair<DestructorCallback, void*>> functions;

  void run() const {
    for (size_t i = 0; i < last_uses.size(); ++i) context->engine(i).wait(last_uses[i]);
    for (auto callback = functions.rbegin(); callback != functions.rend(); ++callback) {
      callback->first(handle, callback->second);
    }
  }
};

Memory::Memory(Context& context, const Description& description)
    : InContext(context),
      description_(description),
      size_(bytes_of(description.extent, description.host_pitches)),
      mappings_((flags() & CL_MEM_ALLOC_HOST_PTR) != 0 && !has_unified_memory(context)) {
  const size_t devices = context.devices().size();
  const u64 bytes = bytes_of(description.extent, description.device_pitches);
  contents_ = std::make_shared<Contents>(devices, bytes, bytes - description.extent.bytes());
  const bool prefers_host = devices == 1 && type() == CL_MEM_OBJECT_BUFFER &&
                            mappings_.keeps_mirror() && !settings().avoid.direct_maps;
  contents().maps_in_place =
      prefers_host || (has_unified_memory(context) && host_pointer() == nullptr);
  contents().is_blank = description_.host_pointer == nullptr;
  // This takes no room yet, but lets the pool size its slabs for what is coming.
  if (devices == 1)
    contents().on_device[0].storage =
        context.engine(0).create_storage(bytes, contents().padding, prefers_host);
  if (description_.host_pointer != nullptr) take_initial_contents();
}

Memory::Memory(Memory& parent, u64 offset, const Description& description)
    : InContext(parent.context()),
      description_(description),
      size_(description.extent.row_bytes),
      parent_(parent),
      origin_(parent.origin_ + offset),
      contents_(parent.contents_),
      mappings_(&parent.mappings_) {
  if (parent.host_pointer() != nullptr) {
    description_.host_pointer = static_cast<std::byte*>(parent.host_pointer()) + offset;
  }
}

void Memory::take_initial_contents() {
  const Extent& extent = description_.extent;
  WriteCommand upload{.source = description_.host_pointer,
                      .from = place({}, host_pitches()),
                      .to = place({}, device_pitches()),
                      .extent = extent};
  if (host_pointer() != nullptr) {
    contents().initial = {upload, nullptr};
    return;
  }

  if (context().devices().size() == 1 && extent.bytes() >= kDirectUploadBytes) {
    Engine& engine = context().engine(0);
    upload.destination = &contents().storage_on(0, engine);
    if (const auto failure = engine.wait(engine.submit(upload))) throw GpuError(*failure);
    return;
  }
  const HostMemory copy = packed_copy(upload);
  upload.source = copy.get();
  upload.from = Pitched::packed(extent);
  contents().initial = {upload, copy};
}

Memory::~Memory() {
  if (!destructor_callbacks_) return;
  bool in_use = false;
  for (size_t i = 0; i < destructor_callbacks_->last_uses.size(); ++i) {
    destructor_callbacks_->last_uses[i] = contents().on_device[i].last_use;
    in_use |= !context().engine(i).peek(destructor_callbacks_->last_uses[i]).done;
  }
  in_use ? context().callbacks().post(deferred_destructors_, context())
         : destructor_callbacks_->run();
}

void Memory::add_destructor_callback(DestructorCallback function, void* user_data) {
  const std::lock_guard lock(destructor_mutex_);
  if (!destructor_callbacks_) {
    auto callbacks = std::make_shared<DestructorCallbacks>(DestructorCallbacks{
        &context(), handle(), std::vector<Ticket>(context().devices().size()), {}});
    deferred_destructors_ = context().callbacks().prepare([callbacks] { callbacks->run(); });
    destructor_callbacks_ = callbacks;
  }
  destructor_callbacks_->functions.emplace_back(function, user_data);
}

}  // namespace r600cl::runtime
