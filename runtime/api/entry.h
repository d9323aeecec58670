// The wrapper of every entry point: handles become objects, and exceptions become error codes.
#pragma once

#include <type_traits>

#include <CL/cl.h>

#include "runtime/core/context.h"
#include "runtime/core/error.h"
#include "runtime/core/handles.h"
#include "runtime/core/object.h"

namespace r600cl::runtime {

class Memory;

[[noreturn]] void refuse_handle(Kind expected);

// Throws if the object belongs to a context of the process that this one was forked from.
void refuse_if_inherited(Object& object);

// These give the code of the exception being handled, and tell the error callback why the call
// failed: the one given, or that of the context to which the handle's object belongs.
cl_int report_current_error(const char* function, const ErrorCallback& on_error) noexcept;
cl_int report_current_error(const char* function, const void* handle) noexcept;

template <class T>
Ref<T> checked(const void* handle) {
  Ref<Object> object = find_object(handle);
  if (!object || object->kind() != T::kKind) refuse_handle(T::kKind);
  if constexpr (requires(const Memory& memory) { T::matches(memory); }) {
    require(T::matches(static_cast<typename T::Memory&>(*object)), CL_INVALID_MEM_OBJECT,
            "a buffer was given for an image, or an image for a buffer");
  }
  return Ref<T>::adopt(static_cast<T*>(object.detach()));
}

// Likewise, for an object that must belong to the same context as another.
template <class T, class Other>
Ref<T> checked_beside(const Other& other, const void* handle) {
  Ref<T> object = checked<T>(handle);
  require(&object->context() == &other.context(), CL_INVALID_CONTEXT,
          "the objects belong to different contexts");
  return object;
}

// Runs body(T&), holding the object so that no other thread can destroy it meanwhile.
template <class T, class Body>
cl_int with_even_inherited(const void* handle, Body body, const char* function) noexcept {
  try {
    body(*checked<T>(handle));
    return CL_SUCCESS;
  } catch (const std::exception&) {
    return report_current_error(function, handle);
  }
}

// Likewise, for all calls but those that count references.
template <class T, class Body>
cl_int with(const void* handle, Body body, const char* function = __builtin_FUNCTION()) noexcept {
  const auto if_own = [&](T& object) {
    refuse_if_inherited(object);
    body(object);
  };
  return with_even_inherited<T>(handle, if_own, function);
}

// The index in the context of a device that must be one of its own.
size_t checked_device(const Context& context, cl_device_id device);

// Gives the application a reference to a new object.
template <class T>
auto hand_out(const Ref<T>& object) {
  object->publish();
  object->retain();
  return object->handle();
}

inline void set_error(cl_int* errcode_ret, cl_int error) {
  if (errcode_ret != nullptr) *errcode_ret = error;
}

// For the calls that return an object: the body gives it as a Ref.
template <class T, class Body>
auto create_with(const void* handle, cl_int* errcode_ret, Body body,
                 const char* function = __builtin_FUNCTION()) noexcept {
  decltype(std::declval<std::invoke_result_t<Body, T&>>()->handle()) created = nullptr;
  const auto create = [&](T& object) { created = hand_out(body(object)); };
  set_error(errcode_ret, with<T>(handle, create, function));
  return created;
}

template <class T>
cl_int retain(const void* handle, const char* function = __builtin_FUNCTION()) noexcept {
  return with_even_inherited<T>(handle, [](T& object) { object.retain(); }, function);
}

template <class T>
cl_int release(const void* handle, const char* function = __builtin_FUNCTION()) noexcept {
  const auto release_once = [](T& object) {
    if (!object.release()) refuse_handle(T::kKind);
  };
  return with_even_inherited<T>(handle, release_once, function);
}

}  // namespace r600cl::runtime
