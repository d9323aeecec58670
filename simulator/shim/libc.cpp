// The C library's functions that the shim stands in front of. Each answers for the shim's files and
// descriptors, and passes all else on. They are those that libdrm, Mesa and our driver call.

#include <cerrno>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <system_error>

#include <dlfcn.h>
#include <drm.h>
#include <fcntl.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "simulator/shim/machine.h"

// The definition that this library hides.
#define NEXT(function)                                                        \
  [] {                                                                        \
    static const auto kNext =                                                 \
        reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function)); \
    return kNext;                                                             \
  }()

namespace r600cl::sim::shim {
namespace {

static_assert(sizeof(dirent) == sizeof(dirent64), "the shim needs a 64-bit system");

// Gives what `work` gives, or sets errno and gives `failure`.
template <class Result, class Work>
Result answer(Result failure, Work work) noexcept {
  try {
    return work();
  } catch (const std::system_error& error) {
    errno = error.code().value();
  } catch (const std::bad_alloc&) {
    errno = ENOMEM;
  }
  return failure;
}

const Machine::OpenNode* node_behind(int descriptor) {
  Machine* machine = Machine::if_made();
  struct stat status{};
  if (machine == nullptr || NEXT(fstat)(descriptor, &status) != 0) return nullptr;
  return machine->node_with(status.st_dev, status.st_ino);
}

template <class Status>
void describe(const File& file, Status& status) {
  const bool node = file.kind == File::Kind::Node;
  status.st_mode = node                            ? S_IFCHR | 0660
                   : file.kind == File::Kind::Text ? S_IFREG | 0444
                                                   : S_IFDIR | 0555;
  status.st_rdev = node ? makedev(kDrmMajor, file.minor) : 0;
  status.st_nlink = 1;
}

template <class Status>
int status_of_path(const char* path, Status* status, int (*next)(const char*, Status*)) {
  if (!FileTree::covers(path)) return next(path, status);
  return answer(-1, [&] {
    describe(Machine::get().file(path), *status = {});
    return 0;
  });
}

template <class Status>
int status_of_descriptor(int descriptor, Status* status, int (*next)(int, Status*)) {
  const int result = next(descriptor, status);
  Machine* machine = Machine::if_made();
  if (result != 0 || machine == nullptr) return result;
  if (const auto* open = machine->node_with(status->st_dev, status->st_ino)) {
    describe(*open->file, *status);
  }
  return 0;
}

int open_path(const char* path, int flags, va_list rest, int (*next)(const char*, int, ...)) {
  if (FileTree::covers(path)) return answer(-1, [&] { return Machine::get().open(path, flags); });
  const bool has_mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE;
  return next(path, flags, has_mode ? va_arg(rest, mode_t) : 0);
}

FILE* open_stream(const char* path, const char* mode, FILE* (*next)(const char*, const char*)) {
  if (!FileTree::covers(path)) return next(path, mode);
  const int descriptor = answer(-1, [&] { return Machine::get().open(path, O_CLOEXEC); });
  FILE* stream = descriptor < 0 ? nullptr : fdopen(descriptor, mode);
  if (stream == nullptr && descriptor >= 0) close(descriptor);
  return stream;
}

// The shim's files have no other names.
char* resolve_path(const char* path, char* resolved) {
  return answer<char*>(nullptr, [&] {
    Machine::get().file(path);
    return resolved == nullptr ? strdup(path) : stpcpy(resolved, path) - std::strlen(path);
  });
}

template <class Entry>
Entry* read_directory(DIR* stream, Entry* (*next)(DIR*)) {
  Machine* machine = Machine::if_made();
  const auto entry = machine != nullptr ? machine->next_entry(stream) : std::nullopt;
  return entry ? reinterpret_cast<Entry*>(*entry) : next(stream);
}

// Allocators call this and munmap, and dlsym allocates, so the two go straight to Linux.
void* map(void* address, size_t bytes, int protection, int flags, int descriptor, off_t offset) {
  const bool may_be_ours = (flags & (MAP_SHARED | MAP_ANONYMOUS)) == MAP_SHARED;
  const Machine::OpenNode* open = may_be_ours ? node_behind(descriptor) : nullptr;
  if (open == nullptr) {
    return reinterpret_cast<void*>(
        syscall(SYS_mmap, address, bytes, long{protection}, long{flags}, long{descriptor}, offset));
  }
  return answer(MAP_FAILED, [&] {
    if ((flags & MAP_FIXED) != 0) throw std::system_error(EINVAL, std::generic_category());
    return Machine::get().map(*open, offset, bytes);
  });
}

}  // namespace
}  // namespace r600cl::sim::shim

using namespace r600cl::sim::shim;

#pragma GCC visibility push(default)
extern "C" {

int open(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int result = open_path(path, flags, rest, NEXT(open));
  va_end(rest);
  return result;
}

int open64(const char* path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const int result = open_path(path, flags, rest, NEXT(open64));
  va_end(rest);
  return result;
}

FILE* fopen(const char* path, const char* mode) { return open_stream(path, mode, NEXT(fopen)); }
FILE* fopen64(const char* path, const char* mode) { return open_stream(path, mode, NEXT(fopen64)); }

int stat(const char* path, struct stat* status) noexcept {
  return status_of_path(path, status, NEXT(stat));
}

int stat64(const char* path, struct stat64* status) noexcept {
  return status_of_path(path, status, NEXT(stat64));
}

int fstat(int descriptor, struct stat* status) noexcept {
  return status_of_descriptor(descriptor, status, NEXT(fstat));
}

int fstat64(int descriptor, struct stat64* status) noexcept {
  return status_of_descriptor(descriptor, status, NEXT(fstat64));
}

int access(const char* path, int mode) noexcept {
  if (!FileTree::covers(path)) return NEXT(access)(path, mode);
  struct stat status{};
  return stat(path, &status);
}

ssize_t readlink(const char* path, char* target, size_t room) noexcept {
  if (!FileTree::covers(path)) return NEXT(readlink)(path, target, room);
  return answer<ssize_t>(-1, [&] {
    const File& file = Machine::get().file(path);
    if (file.kind != File::Kind::Link) throw std::system_error(EINVAL, std::generic_category());
    return file.text.copy(target, room);
  });
}

char* realpath(const char* path, char* resolved) noexcept {
  return FileTree::covers(path) ? resolve_path(path, resolved) : NEXT(realpath)(path, resolved);
}

char* __realpath_chk(const char* path, char* resolved, size_t room) noexcept {
  return FileTree::covers(path) ? resolve_path(path, resolved)
                                : NEXT(__realpath_chk)(path, resolved, room);
}

int closedir(DIR* stream) {
  if (Machine* machine = Machine::if_made()) machine->end_listing(stream);
  return NEXT(closedir)(stream);
}

DIR* opendir(const char* path) {
  if (!FileTree::covers(path)) return NEXT(opendir)(path);
  return answer<DIR*>(nullptr, [&] {
    if (Machine::get().file(path).kind != File::Kind::Directory) {
      throw std::system_error(ENOTDIR, std::generic_category());
    }
    std::unique_ptr<DIR, int (*)(DIR*)> stream(NEXT(opendir)("/"), closedir);
    if (stream) Machine::get().start_listing(stream.get(), path);
    return stream.release();
  });
}

dirent* readdir(DIR* stream) { return read_directory(stream, NEXT(readdir)); }
dirent64* readdir64(DIR* stream) { return read_directory(stream, NEXT(readdir64)); }

int ioctl(int descriptor, unsigned long request, ...) noexcept {
  va_list rest;
  va_start(rest, request);
  void* argument = va_arg(rest, void*);
  va_end(rest);
  const auto* open = _IOC_TYPE(request) == DRM_IOCTL_BASE ? node_behind(descriptor) : nullptr;
  if (open == nullptr) return NEXT(ioctl)(descriptor, request, argument);
  const int result = open->node->ioctl(request, argument);
  if (result == 0) return 0;
  errno = -result;
  return -1;
}

void* mmap(void* address, size_t bytes, int protection, int flags, int descriptor,
           off_t offset) noexcept {
  return map(address, bytes, protection, flags, descriptor, offset);
}

void* mmap64(void* address, size_t bytes, int protection, int flags, int descriptor,
             off64_t offset) noexcept {
  return map(address, bytes, protection, flags, descriptor, offset);
}

int munmap(void* address, size_t bytes) noexcept {
  Machine* machine = Machine::if_made();
  if (machine != nullptr && machine->unmap(address, bytes)) return 0;
  return static_cast<int>(syscall(SYS_munmap, address, bytes));
}

// No function of the C library: a program finds it with dlsym, to have the machine sleep and wake.
int r600cl_shim_suspend() noexcept {
  return answer(-1, [] {
    Machine::get().suspend();
    return 0;
  });
}

}  // extern "C"
#pragma GCC visibility pop
