#include "simulator/shim/file_tree.h"

namespace r600cl::sim::shim {
namespace {

constexpr std::string_view kNodeDirectory = "/dev/dri";
constexpr std::string_view kSysfsPrefix = "/sys/dev/char/226:";
constexpr std::string_view kPciDirectory = "/sys/bus/pci/devices";
constexpr std::string_view kLockupTimeout = "/sys/module/radeon/parameters/lockup_timeout";
constexpr u32 kFirstRenderMinor = 128;

std::string_view without_slashes(std::string_view path) {
  return path.substr(0, path.find_last_not_of('/') + 1);
}

File number(u32 value) { return {File::Kind::Text, fmt::format("{:#06x}\n", value)}; }

std::string pci_address(u32 bus) { return fmt::format("0000:{:02x}:00.0", bus); }

bool lies_in(std::string_view path, std::string_view directory) {
  return path.substr(0, path.find('/', directory.size())) == directory;
}

}  // namespace

FileTree::FileTree(std::span<const Slot> slots) {
  for (u32 i = 0; i < slots.size(); ++i) {
    add_pci_device(slots[i], i + 1);
    if (slots[i].condition == Condition::NoDriver) continue;
    // EGL takes only devices that have both nodes.
    add_node(slots[i], i + 1, i, fmt::format("card{}", i));
    add_node(slots[i], i + 1, kFirstRenderMinor + i,
             fmt::format("renderD{}", kFirstRenderMinor + i));
  }
}

void FileTree::add_pci_device(const Slot& slot, u32 bus) {
  if (slot.condition == Condition::NoSysfs) return;
  const std::string device = fmt::format("{}/{}", kPciDirectory, pci_address(bus));
  files_.insert({
      {std::string(kPciDirectory), {}},
      {device, {}},
      {device + "/vendor", number(slot.pci_vendor())},
      {device + "/device", number(slot.pci_id())},
  });
  if (slot.condition != Condition::NoDriver) files_.insert({device + "/driver", {}});
}

void FileTree::add_node(const Slot& slot, u32 bus, u32 minor, const std::string& name) {
  using enum File::Kind;
  const std::string node = fmt::format("{}{}", kSysfsPrefix, minor);
  const std::string device = node + "/device";
  files_.insert({
      {std::string(kNodeDirectory), {}},
      {fmt::format("{}/{}", kNodeDirectory, name), {.kind = Node, .slot = &slot, .minor = minor}},
  });
  if (slot.condition == Condition::NoSysfs) return;
  files_.insert({
      {std::string(kLockupTimeout), {Text, fmt::format("{}\n", slot.card->options.lockup_ms)}},
      {node, {}},
      {node + "/uevent", {Text, fmt::format("DEVNAME=dri/{}\n", name)}},
      {device, {}},
      {device + "/drm", {}},
      {device + "/drm/" + name, {}},
      {device + "/subsystem", {Link, "../../../bus/pci"}},
      {device + "/uevent", {Text, fmt::format("PCI_SLOT_NAME={}\n", pci_address(bus))}},
      {device + "/vendor", number(slot.pci_vendor())},
      {device + "/device", number(slot.pci_id())},
      {device + "/subsystem_vendor", number(slot.pci_vendor())},
      {device + "/subsystem_device", number(0)},
      {device + "/revision", number(0)},
  });
}

bool FileTree::covers(const char* path) {
  if (path == nullptr) return false;
  const std::string_view text = path;
  return text.starts_with(kSysfsPrefix) || lies_in(text, kNodeDirectory) ||
         lies_in(text, kPciDirectory) || text == kLockupTimeout;
}

const File* FileTree::find(std::string_view path) const {
  const auto found = files_.find(without_slashes(path));
  return found == files_.end() ? nullptr : &found->second;
}

std::vector<std::string> FileTree::list(std::string_view directory) const {
  const std::string prefix = fmt::format("{}/", without_slashes(directory));
  std::vector<std::string> names;
  for (const auto& [path, file] : files_) {
    if (path.starts_with(prefix) && path.find('/', prefix.size()) == std::string::npos) {
      names.push_back(path.substr(prefix.size()));
    }
  }
  return names;
}

}  // namespace r600cl::sim::shim
