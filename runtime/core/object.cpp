#include "runtime/core/object.h"

#include "runtime/core/handles.h"

namespace r600cl::runtime {
namespace {

// Adds to a count unless it is zero, and gives what it was.
u32 add_unless_zero(std::atomic<u32>& count, i32 change) {
  u32 old = count.load(std::memory_order_relaxed);
  while (old != 0 && !count.compare_exchange_weak(old, old + change)) {
  }
  return old;
}

}  // namespace

Object::Object(Kind kind) : kind_(kind), fork_depth_(fork_depth()) {}

bool Object::is_inherited() const { return fork_depth_ != fork_depth(); }

void Object::publish() {
  if (handle_ == nullptr) handle_ = open_handle(*this);
}

void Object::retain() {
  hold();
  references_.fetch_add(1, std::memory_order_relaxed);
}

bool Object::release() {
  const u32 old = add_unless_zero(references_, -1);
  if (old == 0) return false;
  if (old == 1 && !is_inherited()) abandoned();
  drop();
  return true;
}

bool Object::hold_if_alive() { return add_unless_zero(holders_, 1) != 0; }

void Object::drop() {
  if (holders_.fetch_sub(1, std::memory_order_acq_rel) != 1 || is_inherited()) return;
  if (handle_ != nullptr) close_handle(*handle_);
  delete this;
}

}  // namespace r600cl::runtime
