#pragma once

#include "simulator/shader/state/dispatch.h"

namespace r600cl::sim {

inline constexpr u64 kPageBytes = 4096;

// The host memory behind a buffer object. It costs nothing until it is touched.
class Pages {
 public:
  explicit Pages(u64 bytes);  // throws std::bad_alloc
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  Memory memory() const { return memory_; }

  // Fills the start with garbage, as a stand-in for undefined contents that stays cheap.
  void dirty() noexcept;

  // Overwrites all that has been written, without making more memory resident.
  void spoil() noexcept;

 private:
  Memory memory_;
};

}  // namespace r600cl::sim
