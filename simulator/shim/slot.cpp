#include "simulator/shim/slot.h"

#include <algorithm>
#include <cerrno>
#include <cstring>

#include <radeon_drm.h>

#include "simulator/board.h"
#include "simulator/drm/client.h"
#include "simulator/drm/queries.h"

namespace r600cl::sim::shim {
namespace {

struct NamedCondition {
  std::string_view suffix;
  Condition condition;
};

constexpr auto kConditions = std::to_array<NamedCondition>({
    {"", Condition::Working},
    {":desktop", Condition::Desktop},
    {":forbidden", Condition::Forbidden},
    {":old-kernel", Condition::OldLinux},
    {":no-acceleration", Condition::NoAcceleration},
    {":no-driver", Condition::NoDriver},
    {":no-sysfs", Condition::NoSysfs},
    {":other-driver", Condition::OtherDriver},
    {":other-generation", Condition::OtherGeneration},
    {":other-vendor", Condition::OtherVendor},
});

constexpr u16 kIntelPciVendor = 0x8086;
constexpr u16 kRv770PciId = 0x9440;

// Changes the answers of a working card.
class FaultyNode final : public winsys::Node {
 public:
  explicit FaultyNode(const Slot& slot) : slot_(slot), client_(slot.card) {}

  int ioctl(unsigned long request, void* argument) noexcept override {
    if (argument == nullptr) return -EFAULT;
    const bool radeon = !is(Condition::OtherDriver) && !is(Condition::OtherVendor);
    if (request == DRM_IOCTL_VERSION) {
      return answer_version(*static_cast<drm_version*>(argument), radeon ? "radeon" : "other",
                            is(Condition::OldLinux) ? kDriverMinor - 1 : kDriverMinor);
    }
    if (!radeon) {
      slot_.card->options.report("a request of radeon's was sent to another driver");
      return -EINVAL;
    }
    if (request == DRM_IOCTL_RADEON_CS && is(Condition::NoAcceleration)) return -EBUSY;
    const int result = client_.ioctl(request, argument);
    if (result == 0 && request == DRM_IOCTL_RADEON_INFO) {
      const auto& info = *static_cast<drm_radeon_info*>(argument);
      u32& answer = *reinterpret_cast<u32*>(info.value);
      if (info.request == RADEON_INFO_DEVICE_ID) answer = slot_.pci_id();
      if (info.request == RADEON_INFO_ACCEL_WORKING2 && is(Condition::NoAcceleration)) answer = 0;
    }
    return result;
  }

  int map(u64 offset, size_t bytes, void** address) noexcept override {
    return client_.map(offset, bytes, address);
  }
  void unmap(void* address, size_t bytes) noexcept override { client_.unmap(address, bytes); }

 private:
  bool is(Condition condition) const { return slot_.condition == condition; }

  Slot slot_;
  Client client_;
};

}  // namespace

Slot::Slot(const hw::Chip& chip, const Options& options, Condition its_condition)
    : card(std::make_shared<Card>(chip, options)), condition(its_condition) {
  if (condition == Condition::Desktop) card->memory.pin_display_buffer();
}

u16 Slot::pci_vendor() const {
  return condition == Condition::OtherVendor ? kIntelPciVendor : hw::kAmdPciVendor;
}

u16 Slot::pci_id() const {
  return condition == Condition::OtherGeneration ? kRv770PciId : card->chip.board.pci_id;
}

std::unique_ptr<winsys::Node> Slot::open() const {
  if (condition == Condition::Working) return std::make_unique<Client>(card);
  return std::make_unique<FaultyNode>(*this);
}

std::vector<Slot> fill_slots(const std::vector<std::string>& entries, const Options& options) {
  std::vector<Slot> slots;
  for (const std::string_view entry : entries) {
    const std::string_view name = entry.substr(0, entry.find(':'));
    const hw::Chip* chip = hw::find_chip(name);
    const auto* named =
        std::ranges::find(kConditions, entry.substr(name.size()), &NamedCondition::suffix);
    if (chip == nullptr || named == kConditions.end()) {
      std::string suffixes;
      for (const NamedCondition& known : kConditions) suffixes += fmt::format("{} ", known.suffix);
      log_message(fmt::format("R600CL_SHIM_CHIPS holds {:?}. The chips are {}; one of{}may follow.",
                              entry, hw::chip_names(), suffixes));
      continue;
    }
    for (u32 gpu = 0; gpu < gpus_on_board(*chip); ++gpu) {
      slots.emplace_back(*chip, options, named->condition);
    }
  }
  return slots;
}

}  // namespace r600cl::sim::shim
