#include "simulator/drm/pages.h"

#include <algorithm>
#include <new>

#include <sys/mman.h>
#include <unistd.h>

namespace r600cl::sim {
namespace {

constexpr std::byte kGarbage{0xDB};
constexpr u64 kDirtyBytes = 256 * kKiB;
constexpr u64 kHugePagesFrom = 8 * kMiB;

}  // namespace

Pages::Pages(u64 bytes) {
  void* start = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (start == MAP_FAILED) throw std::bad_alloc();
  if (bytes >= kHugePagesFrom) ::madvise(start, bytes, MADV_HUGEPAGE);
  memory_ = {static_cast<std::byte*>(start), bytes};
}

Pages::~Pages() { ::munmap(memory_.data(), memory_.size()); }

void Pages::dirty() noexcept {
  std::ranges::fill(memory_.first(std::min<u64>(memory_.size(), kDirtyBytes)), kGarbage);
}

void Pages::spoil() noexcept {
  const size_t host_page = ::getpagesize();
  std::array<unsigned char, 512> resident{};
  for (Memory rest = memory_; !rest.empty();) {
    const Memory part = rest.first(std::min(rest.size(), resident.size() * host_page));
    rest = rest.subspan(part.size());
    ::mincore(part.data(), part.size(), resident.data());
    ::madvise(part.data(), part.size(), MADV_DONTNEED);  // also what has been swapped out
    for (size_t at = 0; at < part.size(); at += host_page) {
      if ((resident.at(at / host_page) & 1) == 0) continue;
      std::ranges::fill(part.subspan(at, std::min(host_page, part.size() - at)), kGarbage);
    }
  }
}

}  // namespace r600cl::sim
