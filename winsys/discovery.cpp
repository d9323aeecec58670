#include "winsys/discovery.h"

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <xf86drm.h>

namespace r600cl::winsys {
namespace {

class RenderNode final : public Node {
 public:
  explicit RenderNode(const std::string& path)
      : descriptor_(::open(path.c_str(), O_RDWR | O_CLOEXEC)) {
    if (descriptor_ < 0) throw std::system_error(errno, std::generic_category());
  }
  ~RenderNode() override { ::close(descriptor_); }

  int ioctl(unsigned long request, void* argument) noexcept override {
    return ::ioctl(descriptor_, request, argument) == 0 ? 0 : -errno;
  }

  int map(u64 offset, size_t bytes, void** address) noexcept override {
    *address = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor_,
                      static_cast<off_t>(offset));
    return *address == MAP_FAILED ? -errno : 0;
  }

  void unmap(void* address, size_t bytes) noexcept override { ::munmap(address, bytes); }

 private:
  int descriptor_;
};

// What can be learnt of a node without opening it, which would wake a sleeping GPU.
struct Listing {
  std::string path;
  u16 vendor = 0;  // zero off the PCI bus
  u16 pci_id = 0;
};

std::vector<Listing> list_render_nodes() {
  static constexpr int kMostDevices = 256;
  struct DeviceList {
    std::array<drmDevicePtr, kMostDevices> devices{};
    int count = std::clamp(drmGetDevices2(0, devices.data(), kMostDevices), 0, kMostDevices);
    ~DeviceList() { drmFreeDevices(devices.data(), count); }
  } list;

  std::vector<Listing> nodes;
  for (const drmDevice* device : std::span(list.devices).first(list.count)) {
    if ((device->available_nodes & (1 << DRM_NODE_RENDER)) == 0) continue;
    Listing& node = nodes.emplace_back(Listing{.path = device->nodes[DRM_NODE_RENDER]});
    if (device->bustype != DRM_BUS_PCI) continue;
    node.vendor = device->deviceinfo.pci->vendor_id;
    node.pci_id = device->deviceinfo.pci->device_id;
  }
  std::ranges::sort(nodes, {}, &Listing::path);
  return nodes;
}

std::unique_ptr<Node> open_node(const Listing& node) {
  const hw::Chip* chip = node.vendor == hw::kAmdPciVendor ? hw::find_chip(node.pci_id) : nullptr;
  if (chip == nullptr) {
    const std::string id =
        node.vendor == 0 ? "" : fmt::format(" (PCI id {:04x}:{:04x})", node.vendor, node.pci_id);
    throw ForeignCard(fmt::format("{}{} is not a Radeon HD 5000 or 6000.", node.path, id));
  }
  try {
    return std::make_unique<RenderNode>(node.path);
  } catch (const std::system_error& error) {
    const bool forbidden = error.code().value() == EACCES || error.code().value() == EPERM;
    throw UnusableCard(fmt::format(
        "{} ({}) cannot be opened: {}.{}", node.path, chip->name, error.code().message(),
        forbidden ? " Join the group render (`sudo usermod -aG render $USER`) and log in again."
                  : ""));
  }
}

void add_real_cards(Cards& cards) {
  for (const Listing& node : list_render_nodes()) {
    try {
      cards.devices.push_back(std::make_shared<Device>(open_node(node), node.path));
    } catch (const ForeignCard& foreign) {
      cards.passed_over.emplace_back(foreign.what());
    } catch (const UnusableCard& problem) {
      cards.problems.emplace_back(problem.what());
    }
  }
}

void add_simulated_board(Cards& cards, const std::string& entry, const BoardMaker& simulate) {
  const hw::Chip* chip = entry.starts_with(kSimulatedPrefix)
                             ? hw::find_chip(entry.substr(kSimulatedPrefix.size()))
                             : nullptr;
  if (chip == nullptr) {
    cards.problems.push_back(fmt::format(
        "R600CL_DEVICE holds {:?}. The valid entries are drm and sim:CHIP, with one of {}.", entry,
        hw::chip_names()));
    return;
  }
  for (std::unique_ptr<Node>& node : simulate(*chip)) {
    cards.devices.push_back(std::make_shared<Device>(std::move(node), entry));
  }
}

}  // namespace

Cards find_cards() {
  Cards cards;
  add_real_cards(cards);
  return cards;
}

Cards select_cards(const std::vector<std::string>& entries, const BoardMaker& simulate) {
  Cards cards;
  if (entries.empty()) {
    add_real_cards(cards);
    if (!cards.machine_has_gpu()) add_simulated_board(cards, "sim:cedar", simulate);
  }
  bool searched = false;
  for (const std::string& entry : entries) {
    if (entry != "drm") {
      add_simulated_board(cards, entry, simulate);
    } else if (!std::exchange(searched, true)) {
      add_real_cards(cards);
    }
  }
  if (!cards.machine_has_gpu()) {
    cards.problems.emplace_back(
        "There is no render node in /dev/dri. Load the kernel's radeon module, or set "
        "R600CL_DEVICE=sim:cedar for a simulated card.");
  }
  return cards;
}

}  // namespace r600cl::winsys
