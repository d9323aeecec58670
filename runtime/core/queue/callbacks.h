// Runs a context's callbacks, in order, on a thread that does nothing else and holds no lock. So a
// callback may call OpenCL, and even block in it, without stopping any queue.
#pragma once

#include <condition_variable>
#include <functional>
#include <list>
#include <memory>
#include <mutex>

#include "runtime/core/object.h"
#include "runtime/core/queue/thread.h"

namespace r600cl::runtime {

struct Callback {
  std::function<void()> run;
  Ref<Object> subject;  // kept alive until then, and with it the context
};

// A list, so that a callback that was accepted can be posted without allocating.
using CallbackList = std::list<Callback>;

class Callbacks : public std::enable_shared_from_this<Callbacks> {
 public:
  // Starts the thread if need be, and gives a list of one callback for posting later.
  CallbackList prepare(std::function<void()> run);

  // Empties the list.
  void post(CallbackList& callbacks, Object& subject) noexcept;

  // Lets the callbacks that are due run before a blocking call returns. OpenCL does not promise
  // that, but programs assume it: Boost.Compute's test_event.cpp of 2014 sets a callback on a
  // marker, calls clFinish, and at once reads what the callback wrote. A callback may also be
  // waiting for the caller, so this gives up after half a second, and then never waits again.
  void wait_for_due() noexcept;

  void close() noexcept;

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable posted_;
  std::condition_variable ran_;
  CallbackList due_;
  std::atomic<u64> posted_count_ = 0;
  std::atomic<u64> ran_count_ = 0;
  bool waits_for_due_ = true;
  bool closing_ = false;
  Thread thread_;
};

}  // namespace r600cl::runtime
