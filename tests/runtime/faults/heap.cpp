#include "tests/runtime/faults/heap.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <new>
#include <string_view>

#include <sys/prctl.h>

#include "tests/harness/ioctl_tap.h"

namespace r600cl::test {
namespace {

std::atomic<i64> live = 0;
std::atomic<HeapFault> the_fault = nullptr;

// Lies just before each allocation.
struct Header {
  void* start;
  bool is_counted;
};

bool is_simulator() {
  thread_local const bool kOwnThread = [] {
    std::array<char, 16> name{};
    prctl(PR_GET_NAME, name.data());
    return name.data() == std::string_view("r600cl-card") ||
           name.data() == std::string_view("r600cl-shader");
  }();
  return kOwnThread || is_in_ioctl();
}

void* allocate(size_t bytes, size_t alignment) {
  const bool counted = !is_simulator();
  const HeapFault fault = the_fault;
  if (counted && fault != nullptr && fault()) throw std::bad_alloc();
  const size_t lead = std::max(alignment, sizeof(Header));
  void* start = nullptr;
  if (posix_memalign(&start, lead, lead + bytes) != 0) throw std::bad_alloc();
  void* const memory = static_cast<std::byte*>(start) + lead;
  static_cast<Header*>(memory)[-1] = {start, counted};
  live += counted ? 1 : 0;
  return memory;
}

void release(void* memory) noexcept {
  if (memory == nullptr) return;
  const Header header = static_cast<Header*>(memory)[-1];
  live -= header.is_counted ? 1 : 0;
  std::free(header.start);
}

}  // namespace

i64 live_allocations() { return live; }

void set_heap_fault(HeapFault fault) { the_fault = fault; }

}  // namespace r600cl::test

// The standard library's other forms call these.
void* operator new(size_t bytes) { return r600cl::test::allocate(bytes, 0); }
void* operator new(size_t bytes, std::align_val_t alignment) {
  return r600cl::test::allocate(bytes, static_cast<size_t>(alignment));
}
void operator delete(void* memory) noexcept { r600cl::test::release(memory); }
void operator delete(void* memory, std::align_val_t) noexcept { r600cl::test::release(memory); }
