#include "tools/common/files.h"

#include <array>
#include <cstdio>
#include <memory>
#include <system_error>

#include "support/types.h"

namespace r600cl::tool {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

constexpr size_t kLargestInput = 256 * kMiB;

[[noreturn]] void fail(const std::string& action, int error = errno) {
  throw std::system_error(error, std::generic_category(), action);
}

File open_file(const std::string& path, const char* mode, std::FILE* standard) {
  if (path == "-") return {standard, [](std::FILE*) { return 0; }};
  return {std::fopen(path.c_str(), mode), std::fclose};
}

}  // namespace

std::string read_file(const std::string& path) {
  const File file = open_file(path, "re", stdin);
  if (!file) fail("cannot read " + path);
  std::string contents;
  std::array<char, 64 * kKiB> block{};
  while (std::feof(file.get()) == 0) {
    contents.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
    if (std::ferror(file.get()) != 0) fail("cannot read " + path);
    if (contents.size() > kLargestInput) fail(path + " is over 256 MiB", EFBIG);
  }
  return contents;
}

void write_file(const std::string& path, std::string_view contents) {
  const File file = open_file(path, "we", stdout);
  if (!file || std::fwrite(contents.data(), 1, contents.size(), file.get()) != contents.size() ||
      std::fflush(file.get()) != 0) {
    fail("cannot write " + path);
  }
}

}  // namespace r600cl::tool
