// Handles: what cl_mem and its like point to.
//
// The ICD loader reads the dispatch table from a handle before the driver can check anything, so
// the memory of handles is never freed, and a closed one is reused as late as possible. A pointer
// is recognised as a handle by its address alone; any other is never dereferenced.
#pragma once

#include "runtime/core/object.h"

struct _cl_icd_dispatch;  // NOLINT(readability-identifier-naming)

namespace r600cl::runtime {

// Defined by runtime/api, which has the entry points.
const _cl_icd_dispatch& dispatch_table();

// How many forks lie between the process that loaded the driver and this one.
u16 fork_depth() noexcept;

Handle* open_handle(Object& object);
void close_handle(Handle& handle) noexcept;

// Null unless the pointer is the handle of a living object.
Ref<Object> find_object(const void* pointer) noexcept;

// Also null if the object is of another kind.
template <class T>
Ref<T> find(const void* pointer) noexcept {
  Ref<Object> object = find_object(pointer);
  if (!object || object->kind() != T::kKind) return {};
  return Ref<T>::adopt(static_cast<T*>(object.detach()));
}

// Remembers an object without keeping it alive, even if its handle comes to name another.
class WeakRef {
 public:
  WeakRef() = default;
  explicit WeakRef(const void* handle_of_living_object);

  bool empty() const { return handle_ == nullptr; }

  // T is the object's type. Null if it is gone.
  template <class T>
  Ref<T> lock() const noexcept {
    return Ref<T>::adopt(static_cast<T*>(lock_object().detach()));
  }

 private:
  Ref<Object> lock_object() const noexcept;

  Handle* handle_ = nullptr;
  u32 generation_ = 0;
};

}  // namespace r600cl::runtime
