#include "runtime/core/handles.h"

#include <array>
#include <mutex>
#include <type_traits>

#include <pthread.h>

namespace r600cl::runtime {

struct Handle {
  const _cl_icd_dispatch* dispatch = &dispatch_table();  // first, as cl_khr_icd demands
  std::mutex mutex;  // keeps the object from being deleted between finding and holding it
  Object* object = nullptr;
  std::atomic<u32> generation = 0;
  Handle* next_closed = nullptr;
};

namespace {

// Handles lie in chunks, each twice as large as the one before, so that there are few to search.
class HandleTable {
 public:
  Handle& take() {
    const std::lock_guard lock(mutex_);
    if (closed_ > kRestingHandles) {
      --closed_;
      return *std::exchange(oldest_closed_, oldest_closed_->next_closed);
    }
    if (used_in_chunk_ == chunk_size(chunk_)) {
      ++chunk_;
      used_in_chunk_ = 0;
    }
    auto& chunk = chunks_.at(chunk_);
    if (chunk == nullptr) chunk = new Handle[chunk_size(chunk_)];
    return chunk.load()[used_in_chunk_++];
  }

  void give_back(Handle& handle) {
    const std::lock_guard lock(mutex_);
    (closed_++ == 0 ? oldest_closed_ : newest_closed_->next_closed) = &handle;
    newest_closed_ = &handle;
  }

  Handle* at_address(const void* pointer) const {
    for (size_t i = 0; i < chunks_.size(); ++i) {
      Handle* chunk = chunks_[i].load(std::memory_order_acquire);
      if (chunk == nullptr) break;
      const auto offset = reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(chunk);
      if (offset < chunk_size(i) * sizeof(Handle) && offset % sizeof(Handle) == 0) {
        return chunk + offset / sizeof(Handle);
      }
    }
    return nullptr;
  }

  std::mutex& mutex() { return mutex_; }

 private:
  static constexpr size_t kRestingHandles = 4096;
  static constexpr size_t chunk_size(size_t index) { return size_t{256} << index; }

  std::array<std::atomic<Handle*>, 20> chunks_{};
  std::mutex mutex_;
  size_t chunk_ = 0;
  size_t used_in_chunk_ = 0;
  size_t closed_ = 0;
  Handle* oldest_closed_ = nullptr;
  Handle* newest_closed_ = nullptr;
};

static_assert(std::is_trivially_destructible_v<HandleTable>, "it is used during exit");
constinit HandleTable table;
constinit u16 forks = 0;

// A thread of ours may hold the table's lock, and a child has none of those threads.
[[gnu::constructor]] void watch_forks() {
  pthread_atfork([] { table.mutex().lock(); }, [] { table.mutex().unlock(); },
                 [] {
                   ++forks;
                   table.mutex().unlock();
                 });
}

Ref<Object> hold_object(const Handle& locked) {
  Object* object = locked.object;
  const bool held = object != nullptr && object->hold_if_alive();
  return Ref<Object>::adopt(held ? object : nullptr);
}

}  // namespace

u16 fork_depth() noexcept { return forks; }

Handle* open_handle(Object& object) {
  Handle& handle = table.take();
  const std::lock_guard lock(handle.mutex);
  handle.object = &object;
  handle.generation.fetch_add(1, std::memory_order_relaxed);
  return &handle;
}

void close_handle(Handle& handle) noexcept {
  {
    const std::lock_guard lock(handle.mutex);
    handle.object = nullptr;
  }
  table.give_back(handle);
}

Ref<Object> find_object(const void* pointer) noexcept {
  Handle* handle = table.at_address(pointer);
  if (handle == nullptr) return {};
  const std::lock_guard lock(handle->mutex);
  return hold_object(*handle);
}

WeakRef::WeakRef(const void* handle_of_living_object)
    : handle_(table.at_address(handle_of_living_object)), generation_(handle_->generation) {}

Ref<Object> WeakRef::lock_object() const noexcept {
  if (handle_ == nullptr) return {};
  const std::lock_guard lock(handle_->mutex);
  return handle_->generation == generation_ ? hold_object(*handle_) : Ref<Object>();
}

}  // namespace r600cl::runtime
