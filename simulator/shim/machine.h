// The shim's cards, and all that the program has open on them.
//
// An open node is an empty memfd, known by its inode so that duplicates work. It stays open, to the
// card, until the process ends. An open directory is a real stream on "/" whose entries are
// replaced. The child of a fork gets new cards for the nodes that it opens.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include <dirent.h>
#include <sys/stat.h>

#include "simulator/shim/file_tree.h"

namespace r600cl::sim::shim {

// Any thread may call. Calls throw std::system_error, with the errno to report.
class Machine {
 public:
  struct OpenNode {
    std::unique_ptr<winsys::Node> node;
    const File* file;
  };

  // Made from the settings at the first call, and never destroyed.
  static Machine& get();

  // Null until then, so that programs that never look for a GPU pay nothing.
  static Machine* if_made();

  const File& file(const char* path) const;
  int open(const char* path, int flags);  // gives -1 and sets errno for a missing file
  const OpenNode* node_with(dev_t device, ino_t inode);

  void suspend();  // and resume

  void* map(const OpenNode& open, u64 offset, size_t bytes);
  bool unmap(void* address, size_t bytes);  // false if the mapping is not a card's

  void start_listing(DIR* stream, const char* path);
  // Nothing if the stream is not ours, and null at its end.
  std::optional<dirent64*> next_entry(DIR* stream);
  void end_listing(DIR* stream);

 private:
  struct Listing {
    std::vector<std::string> names;
    size_t next = 0;
    dirent64 entry{};
  };

  Machine();
  void end_fork(bool in_child);

  std::vector<Slot> slots_;
  FileTree tree_;
  std::mutex mutex_;
  bool cards_are_inherited_ = false;
  std::map<std::pair<dev_t, ino_t>, OpenNode> nodes_;
  std::map<DIR*, Listing> listings_;
  std::mutex mappings_mutex_;
  std::multimap<void*, winsys::Node*> mappings_;
};

}  // namespace r600cl::sim::shim
