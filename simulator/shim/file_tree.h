// The files by which libdrm and Mesa find a GPU: /dev/dri, and the nodes and PCI devices in sysfs.
#pragma once

#include <functional>
#include <map>
#include <span>
#include <string>

#include "simulator/shim/slot.h"

namespace r600cl::sim::shim {

inline constexpr u32 kDrmMajor = 226;

struct File {
  enum class Kind : u8 { Directory, Text, Link, Node };

  Kind kind = Kind::Directory;
  std::string text;            // the contents, or the link's target
  const Slot* slot = nullptr;  // this and the next: of a node
  u32 minor = 0;
};

class FileTree {
 public:
  explicit FileTree(std::span<const Slot> slots);

  // Whether the shim answers for this path. The machine's own GPUs are hidden with it.
  static bool covers(const char* path);

  const File* find(std::string_view path) const;
  std::vector<std::string> list(std::string_view directory) const;

 private:
  void add_pci_device(const Slot& slot, u32 bus);
  void add_node(const Slot& slot, u32 bus, u32 minor, const std::string& name);

  std::map<std::string, File, std::less<>> files_;
};

}  // namespace r600cl::sim::shim
