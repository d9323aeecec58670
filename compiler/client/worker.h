// One running r600cl-compiler, as the driver sees it.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include <sys/types.h>

#include "compiler/protocol/files.h"
#include "compiler/protocol/messages.h"

namespace r600cl::compiler {

struct Reply {
  enum class Kind : u8 {
    Built,
    Failed,      // the program is wrong, or the worker died on it
    Unanswered,  // the worker never began: it is missing, dead or from another release
  };

  Kind kind = Kind::Unanswered;
  std::vector<u8> binary;
  std::string log;  // unless it was built
};

class Worker {
 public:
  // Starts the program, without waiting for it. A failure shows in the first reply.
  explicit Worker(std::string path);
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker() { stop(); }

  // `list` receives the listings that the request asks for.
  Reply build(const Request& request, const std::function<void(std::string_view)>& list = {});

  // Whether it can take another request.
  bool is_ready() const { return ready_; }

  // For the child of a fork, whose parent goes on using the process.
  void disown();

 private:
  // A descriptor that the application may have closed, and its number used again, behind our back.
  class End {
   public:
    End() = default;
    End(const End&) = delete;
    End& operator=(const End&) = delete;
    ~End() { close(); }

    void open(Descriptor descriptor);
    void close();
    int get() const;  // -1 once it is no longer ours

   private:
    Descriptor descriptor_;
    ino_t inode_ = 0;
  };

  int start();
  std::string stop_and_explain();
  int stop();

  std::string path_;
  int start_error_ = 0;
  pid_t pid_ = 0;
  End socket_;
  End errors_;  // its standard error, where it leaves its last words
  bool ready_ = false;
};

}  // namespace r600cl::compiler
