#include "compiler/protocol/files.h"

#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace r600cl::compiler {

Descriptor::~Descriptor() {
  if (number_ >= 0) close(number_);
}

Descriptor open_regular_file(const std::string& path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 || !S_ISREG(status.st_mode)) return Descriptor();
  return Descriptor(TEMP_FAILURE_RETRY(open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK)));
}

std::optional<std::string> read_whole(const Descriptor& file, u64 limit) {
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || std::cmp_greater(status.st_size, limit)) {
    return std::nullopt;
  }
  std::string contents(status.st_size, '\0');
  for (size_t done = 0; done < contents.size();) {
    const ssize_t count =
        TEMP_FAILURE_RETRY(read(file.get(), &contents[done], contents.size() - done));
    if (count <= 0) return std::nullopt;
    done += count;
  }
  return contents;
}

std::optional<std::string> read_included_file(const std::string& path) {
  const Descriptor file = open_regular_file(path);
  return file ? read_whole(file, kMaxIncludedFileBytes) : std::nullopt;
}

}  // namespace r600cl::compiler
