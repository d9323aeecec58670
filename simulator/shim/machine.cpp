#include "simulator/shim/machine.h"

#include <cerrno>
#include <system_error>

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <unistd.h>

namespace r600cl::sim::shim {
namespace {

std::atomic<Machine*> the_machine = nullptr;

[[noreturn]] void fail(int error) { throw std::system_error(error, std::generic_category()); }

// Closes a descriptor unless it is handed on.
class NewDescriptor {
 public:
  explicit NewDescriptor(int open_flags)
      : number_(::memfd_create("r600cl-shim", (open_flags & O_CLOEXEC) != 0 ? MFD_CLOEXEC : 0)) {
    if (number_ < 0) fail(errno);
  }
  ~NewDescriptor() {
    if (number_ >= 0) ::close(number_);
  }

  int number() const { return number_; }
  int release() { return std::exchange(number_, -1); }

 private:
  int number_;
};

}  // namespace

Machine::Machine()
    : slots_(fill_slots(settings().shim_chips, Options::from(settings()))), tree_(slots_) {
  pthread_atfork([] { std::lock(get().mutex_, get().mappings_mutex_); },
                 [] { get().end_fork(false); }, [] { get().end_fork(true); });
}

void Machine::end_fork(bool in_child) {
  cards_are_inherited_ |= in_child;
  mutex_.unlock();
  mappings_mutex_.unlock();
}

Machine& Machine::get() {
  static Machine* const kMachine = the_machine = new Machine;
  return *kMachine;
}

Machine* Machine::if_made() { return the_machine; }

const File& Machine::file(const char* path) const {
  const File* found = tree_.find(path);
  if (found == nullptr) fail(ENOENT);
  return *found;
}

int Machine::open(const char* path, int flags) {
  const File* found = tree_.find(path);
  if (found == nullptr) {  // drivers try many names, so this must be quick
    errno = ENOENT;
    return -1;
  }
  const File& opened = *found;
  if (opened.kind == File::Kind::Text) {
    NewDescriptor descriptor(flags);
    if (::pwrite(descriptor.number(), opened.text.data(), opened.text.size(), 0) < 0) fail(errno);
    return descriptor.release();
  }
  if (opened.kind != File::Kind::Node) fail(EISDIR);
  if (opened.slot->condition == Condition::Forbidden) fail(EACCES);

  NewDescriptor descriptor(flags);
  struct stat status{};
  if (::fstat(descriptor.number(), &status) != 0) fail(errno);
  const std::lock_guard lock(mutex_);
  if (cards_are_inherited_) {  // their threads are the parent's; its open nodes keep them alive
    for (Slot& slot : slots_) slot = Slot(slot.card->chip, slot.card->options, slot.condition);
    cards_are_inherited_ = false;
  }
  nodes_.emplace(std::pair(status.st_dev, status.st_ino), OpenNode{opened.slot->open(), &opened});
  return descriptor.release();
}

const Machine::OpenNode* Machine::node_with(dev_t device, ino_t inode) {
  const std::lock_guard lock(mutex_);
  const auto found = nodes_.find({device, inode});
  return found == nodes_.end() ? nullptr : &found->second;
}

void Machine::suspend() {
  const std::lock_guard lock(mutex_);
  for (const Slot& slot : slots_) slot.card->memory.suspend();
}

void* Machine::map(const OpenNode& open, u64 offset, size_t bytes) {
  // Allocated first, so that running out of memory leaves nothing mapped, and outside the lock, as
  // an allocator may call munmap.
  decltype(mappings_) record{{nullptr, open.node.get()}};
  auto mapping = record.extract(record.begin());
  void* address = nullptr;
  if (const int result = open.node->map(offset, bytes, &address); result != 0) fail(-result);
  mapping.key() = address;
  const std::lock_guard lock(mappings_mutex_);
  mappings_.insert(std::move(mapping));
  return address;
}

bool Machine::unmap(void* address, size_t bytes) {
  std::unique_lock lock(mappings_mutex_);
  const auto mapping = mappings_.extract(address);
  lock.unlock();
  if (mapping) mapping.mapped()->unmap(address, bytes);
  return !mapping.empty();
}

void Machine::start_listing(DIR* stream, const char* path) {
  Listing listing{.names = tree_.list(path)};
  const std::lock_guard lock(mutex_);
  listings_.insert_or_assign(stream, std::move(listing));
}

std::optional<dirent64*> Machine::next_entry(DIR* stream) {
  const std::lock_guard lock(mutex_);
  const auto found = listings_.find(stream);
  if (found == listings_.end()) return std::nullopt;
  Listing& listing = found->second;
  if (listing.next == listing.names.size()) return nullptr;
  listing.entry = {.d_ino = listing.next + 1, .d_reclen = sizeof(dirent64), .d_type = DT_UNKNOWN};
  listing.names[listing.next++].copy(listing.entry.d_name, sizeof listing.entry.d_name - 1);
  return &listing.entry;
}

void Machine::end_listing(DIR* stream) {
  const std::lock_guard lock(mutex_);
  listings_.erase(stream);
}

}  // namespace r600cl::sim::shim
