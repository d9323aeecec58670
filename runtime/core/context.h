#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <CL/cl.h>

#include "runtime/core/object.h"
#include "runtime/core/platform.h"

namespace r600cl::runtime {

class Callbacks;
class Engine;
class Scheduler;

struct ErrorCallback {
  void(CL_CALLBACK* function)(const char* sentence, const void*, size_t, void* user_data) = nullptr;
  void* user_data = nullptr;

  explicit operator bool() const { return function != nullptr; }
  void operator()(const char* sentence) const { function(sentence, nullptr, 0, user_data); }
};

using ContextDestructorCallback = void(CL_CALLBACK*)(cl_context context, void* user_data);

// Within a context, a device goes by its index in devices().
class Context : public ObjectOf<Kind::Context, cl_context> {
 public:
  Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties,
          ErrorCallback on_error);
  ~Context() override;

  Context* owner() override { return this; }

  std::span<Device* const> devices() const { return devices_; }
  std::optional<size_t> index_of(cl_device_id device) const;
  std::span<const cl_context_properties> properties() const { return properties_; }

  // Of the device that allows most.
  u64 largest_allocation() const;

  Engine& engine(size_t device) const;
  Scheduler& scheduler() const { return *scheduler_; }
  Callbacks& callbacks() const { return *callbacks_; }

  // None once the application has released the context, as it may have freed the callback's data.
  ErrorCallback on_error() const { return reference_count() > 0 ? on_error_ : ErrorCallback(); }

  // Tells why a command failed after its call had returned. Without a callback it is logged, as
  // the user would otherwise never learn the cause.
  void report_later(std::string sentence);

  void add_destructor_callback(ContextDestructorCallback function, void* user_data);

 private:
  std::vector<Device*> devices_;
  std::vector<cl_context_properties> properties_;
  ErrorCallback on_error_;
  // Shared with their threads, any of which may be the one to destroy the context.
  std::shared_ptr<Callbacks> callbacks_;
  std::shared_ptr<Scheduler> scheduler_;

  std::mutex destructor_mutex_;
  std::vector<std::pair<ContextDestructorCallback, void*>> destructor_callbacks_;  // last first
};

// An object that belongs to a context, and keeps it alive.
template <Kind kOwnKind, class ApiHandle>
class InContext : public ObjectOf<kOwnKind, ApiHandle> {
 public:
  Context& context() const { return *context_; }
  Context* owner() final { return context_.get(); }

 protected:
  InContext() = default;
  explicit InContext(Context& context) : context_(context) {}

 private:
  Ref<Context> context_;
};

}  // namespace r600cl::runtime
