#include "runtime/core/memory/mirror.h"

#include <algorithm>

#include <sys/mman.h>
#include <unistd.h>

namespace r600cl::runtime {
namespace {

u64 page_bytes() { return static_cast<u64>(::getpagesize()); }

}  // namespace

class Mirror::Lease : public BoxNode {
 public:
  Lease(std::shared_ptr<Mirror> mirror, const ByteRange& pages)
      : BoxNode(row_of(pages)), mirror_(std::move(mirror)) {
    const std::lock_guard lock(mirror_->mutex_);
    mirror_->leases_.insert(*this);
  }
  Lease(const Lease&) = delete;
  Lease& operator=(const Lease&) = delete;

  ~Lease() {
    const std::lock_guard lock(mirror_->mutex_);
    mirror_->leases_.erase(*this);
    if (mirror_.use_count() == 1) return;  // all of it is about to be freed
    try {
      for (const Box& gap : mirror_->leases_.coverage(box()).gaps) mirror_->give_back(gap);
    } catch (const std::bad_alloc&) {
      return;  // the pages go when the mirror does
    }
  }

 private:
  std::shared_ptr<Mirror> mirror_;
};

HostMemory Mirror::hold(const ByteRange& range) {
  const u64 base = reinterpret_cast<uintptr_t>(memory_.get());
  const ByteRange pages{round_down(base + range.begin, page_bytes()),
                        round_up(base + range.end, page_bytes())};
  return {std::make_shared<Lease>(shared_from_this(), pages), memory_.get()};
}

// Releases the pages to the system, except a first or last one that other memory shares.
void Mirror::give_back(const Box& pages) const {
  const u64 base = reinterpret_cast<uintptr_t>(memory_.get());
  const u64 begin = std::max(pages.origin[0], round_up(base, page_bytes()));
  const u64 end =
      std::min(pages.origin[0] + pages.size[0], round_down(base + bytes_, page_bytes()));
  if (begin < end) ::madvise(memory_.get() + (begin - base), end - begin, MADV_DONTNEED);
}

}  // namespace r600cl::runtime
