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

  // Lets the callbacks that are due run first, as many programs expect of a call that blocks.
  // OpenCL does not promise it, and a callback may be waiting for the caller; so this gives up
  // after a moment, and never waits again.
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
