// Files and commands, for tests and benchmarks.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace r600cl::test {

// Absolute paths: source_path("tests/data/hard/div64.cl"), build_path("bin/r600cl").
std::string source_path(std::string_view relative);
std::string build_path(std::string_view relative);

// These throw on failure.
std::string read_file(const std::string& path);
void write_file(const std::string& path, std::string_view contents);
size_t entries_in(const std::string& directory);

// A new, empty directory, removed with all that it holds.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  const std::string& path() const { return path_; }
  std::string operator/(std::string_view name) const { return path_ + "/" + std::string(name); }

 private:
  std::string path_;
};

struct Finished {
  int status;  // 128 + N after signal N
  std::string output;
  std::string errors;
};

// Runs a command to its end. Leading NAME=value words, and -u NAME, change its environment.
Finished run_command(const std::vector<std::string>& words);

}  // namespace r600cl::test
