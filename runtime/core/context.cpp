#include "runtime/core/context.h"

#include <algorithm>

#include "runtime/core/queue/callbacks.h"
#include "runtime/core/queue/scheduler.h"
#include "support/log.h"

namespace r600cl::runtime {

Context::Context(std::vector<Device*> devices, std::vector<cl_context_properties> properties,
                 ErrorCallback on_error)
    : devices_(std::move(devices)),
      properties_(std::move(properties)),
      on_error_(on_error),
      callbacks_(std::make_shared<Callbacks>()),
      scheduler_(std::make_shared<Scheduler>(devices_)) {}

Context::~Context() {
  scheduler_->close();
  callbacks_->close();
  for (const auto& [function, user_data] : destructor_callbacks_) function(handle(), user_data);
}

void Context::add_destructor_callback(ContextDestructorCallback function, void* user_data) {
  const std::lock_guard lock(destructor_mutex_);
  destructor_callbacks_.emplace(destructor_callbacks_.begin(), function, user_data);
}

std::optional<size_t> Context::index_of(cl_device_id device) const {
  for (size_t i = 0; i < devices_.size(); ++i) {
    if (devices_[i]->handle() == device) return i;
  }
  return std::nullopt;
}

u64 Context::largest_allocation() const {
  u64 most = 0;
  for (const Device* device : devices_) most = std::max(most, device->facts().largest_allocation);
  return most;
}

Engine& Context::engine(size_t device) const { return scheduler_->engine(device); }

void Context::report_later(std::string sentence) {
  if (!on_error_) return log_message(sentence);
  CallbackList report = callbacks_->prepare([this, sentence = std::move(sentence)] {
    const ErrorCallback tell = on_error();
    tell ? tell(sentence.c_str()) : log_message(sentence);
  });
  callbacks_->post(report, *this);
}

}  // namespace r600cl::runtime
