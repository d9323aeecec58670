#pragma once

#include <map>
#include <mutex>
#include <vector>

#include <radeon_drm.h>

#include "simulator/drm/card.h"
#include "winsys/node.h"

namespace r600cl::sim {

// One opening of a card's render node: its handles, its mappings and the ioctls on them. Virtual
// memory, tiling, user pointers and sharing are not simulated, and give EINVAL.
class Client final : public winsys::Node {
 public:
  explicit Client(std::shared_ptr<Card> card) : card_(std::move(card)) {}

  int ioctl(unsigned long request, void* argument) noexcept override;
  int map(u64 offset, size_t bytes, void** address) noexcept override;
  void unmap(void* address, size_t bytes) noexcept override;

 private:
  template <class Work>
  int guarded(Work work) noexcept;
  void report(std::string_view reason) const noexcept;

  int carry_out(unsigned long request, void* argument);
  int create(drm_radeon_gem_create& request);
  int close(u32 handle);
  int submit(const drm_radeon_cs& request);
  std::vector<ListedObject> look_up_table(std::span<const u32> words);
  std::shared_ptr<GemObject> look_up(u32 handle);

  std::shared_ptr<Card> card_;
  std::mutex mutex_;
  std::vector<std::shared_ptr<GemObject>> objects_;  // by handle, less one
  std::multimap<void*, std::shared_ptr<GemObject>> mappings_;
};

}  // namespace r600cl::sim
