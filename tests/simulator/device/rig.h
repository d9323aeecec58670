// A simulated card, driven through winsys with no runtime above it.
#pragma once

#include <mutex>
#include <span>
#include <string>

#include "simulator/drm/card.h"
#include "winsys/buffer_object.h"

namespace r600cl::test {

inline sim::Options strict(const hw::RuleSet& allowed = {}) {
  return {.core = {.strict = true, .allowed = allowed}};
}

class Rig {
 public:
  explicit Rig(std::string_view chip = "cedar", sim::Options options = {});

  const hw::Chip& chip() const { return card_->chip; }
  const winsys::Device& device() const { return device_; }
  std::unique_ptr<winsys::Node> another_client() const;

  winsys::BufferObject gtt(u64 bytes = winsys::kPageBytes) const;  // mapped and zeroed
  winsys::BufferObject vram(u64 bytes) const;
  u32 domain_of(const winsys::BufferObject& object) const;  // RADEON_GEM_DOMAIN_*

  // One RADEON_CS as it is, not repeated. Gives 0 or -errno.
  int submit(std::span<const u32> words, std::span<const winsys::Relocation> table, u32 ring = 0,
             u32 flags = 1) const;

  // All that the card has reported since the last call.
  std::string take_reports();

 private:
  std::mutex mutex_;
  std::string reports_;
  std::shared_ptr<sim::Card> card_;
  winsys::Device device_;
};

inline std::span<u32> words_of(const winsys::BufferObject& object) {
  return {reinterpret_cast<u32*>(object.mapping()), object.size() / sizeof(u32)};
}

}  // namespace r600cl::test
