// What all OpenCL objects share: a kind, counted references and a handle.
#pragma once

#include <atomic>
#include <concepts>
#include <utility>

#include "support/types.h"

namespace r600cl::runtime {

class Context;
struct Handle;

enum class Kind : u8 { Platform, Device, Context, Queue, Memory, Sampler, Program, Kernel, Event };

// An object lives while the application or the driver holds it. The application's references are
// also counted apart, so that one release too many is an error and frees nothing that is in use.
class Object {
 public:
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;

  Kind kind() const { return kind_; }

  // Whose error callback hears of mistakes made with this object. Null for platform and devices.
  virtual Context* owner() { return nullptr; }

  // Made before a fork, of which this process is the child. The two share the card's file, so
  // releasing such an object does nothing: it would free the parent's memory and run its commands.
  bool is_inherited() const;

  // Gives the object its handle. Most events never need one.
  void publish();

  // The application's references.
  void retain();
  [[nodiscard]] bool release();  // false if it had none
  u32 reference_count() const { return references_.load(std::memory_order_relaxed); }

  // The driver's references, for Ref. An object starts with one.
  void hold() { holders_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] bool hold_if_alive();
  void drop();

 protected:
  explicit Object(Kind kind);
  virtual ~Object() = default;

  // The application has released its last reference.
  virtual void abandoned() noexcept {}

  Handle* raw_handle() const { return handle_; }

 private:
  std::atomic<u32> holders_ = 1;
  std::atomic<u32> references_ = 0;
  Kind kind_;
  u16 fork_depth_;
  Handle* handle_ = nullptr;
};

// An object that the application knows by a handle of type ApiHandle, such as cl_mem.
template <Kind kOwnKind, class ApiHandle>
class ObjectOf : public Object {
 public:
  static constexpr Kind kKind = kOwnKind;

  ApiHandle handle() const { return reinterpret_cast<ApiHandle>(raw_handle()); }

 protected:
  ObjectOf() : Object(kOwnKind) {}
};

// Holds an object alive.
template <class T>
class Ref {
 public:
  Ref() = default;
  explicit Ref(T& object) : object_(&object) { object.hold(); }
  Ref(const Ref& other) : object_(other.object_) {
    if (object_ != nullptr) object_->hold();
  }
  Ref(Ref&& other) noexcept : object_(other.detach()) {}
  template <std::derived_from<T> Derived>
  Ref(Ref<Derived> other) noexcept : object_(other.detach()) {}
  Ref& operator=(Ref other) noexcept {
    std::swap(object_, other.object_);
    return *this;
  }
  ~Ref() {
    if (object_ != nullptr) object_->drop();
  }

  // These take over, and give up, a reference that is already counted.
  static Ref adopt(T* object) {
    Ref ref;
    ref.object_ = object;
    return ref;
  }
  T* detach() { return std::exchange(object_, nullptr); }

  T* get() const { return object_; }
  T& operator*() const { return *object_; }
  T* operator->() const { return object_; }
  explicit operator bool() const { return object_ != nullptr; }

 private:
  T* object_ = nullptr;
};

template <class T, class... Arguments>
Ref<T> make(Arguments&&... arguments) {
  return Ref<T>::adopt(new T(std::forward<Arguments>(arguments)...));
}

}  // namespace r600cl::runtime
