#pragma once

#include <functional>
#include <thread>

#include "support/threads.h"

namespace r600cl::runtime {

// A thread that may be the one to destroy its owner.
class Thread {
 public:
  bool started() const { return thread_.joinable(); }
  bool is_current() const { return thread_.get_id() == std::this_thread::get_id(); }

  void start(const char* name, std::function<void()> body) {
    thread_ = start_thread(name, std::move(body));
  }

  // Waits for the thread to end, unless it is the caller.
  void finish() noexcept {
    if (is_current()) {
      thread_.detach();
    } else if (started()) {
      thread_.join();
    }
  }

 private:
  std::thread thread_;
};

}  // namespace r600cl::runtime
