#include "tests/harness/files.h"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/installation.h"

namespace r600cl::test {

std::string source_path(std::string_view relative) {
  return std::filesystem::path(R600CL_SOURCE_DIR) / relative;
}

std::string build_path(std::string_view relative) {
  return std::filesystem::path(private_directory()).parent_path().parent_path() / relative;
}

std::string read_file(const std::string& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path);
  std::ostringstream contents;
  contents << file.rdbuf();
  return contents.str();
}

void write_file(const std::string& path, std::string_view contents) {
  if (!(std::ofstream(path, std::ios::binary) << contents << std::flush)) {
    throw std::runtime_error("cannot write " + path);
  }
}

size_t entries_in(const std::string& directory) {
  return std::distance(std::filesystem::directory_iterator(directory), {});
}

TemporaryDirectory::TemporaryDirectory()
    : path_(std::filesystem::temp_directory_path() / "r600cl-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

Finished run_command(const std::vector<std::string>& words) {
  // Not through `env`, which could not load a preloaded library that has a sanitizer.
  std::vector<std::string> command = words;
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  auto word = command.begin();
  for (; *word == "-u" || word->find('=') != word->npos; ++word) {
    const bool unsets = *word == "-u";
    const std::string prefix = unsets ? *++word + '=' : word->substr(0, word->find('=') + 1);
    std::erase_if(environment, [&](std::string_view entry) { return entry.starts_with(prefix); });
    if (!unsets) environment.push_back(word->data());
  }
  environment.push_back(nullptr);
  std::vector<char*> arguments;
  for (; word != command.end(); ++word) arguments.push_back(word->data());
  arguments.push_back(nullptr);

  const TemporaryDirectory directory;
  const std::string output = directory / "output";
  const std::string errors = directory / "errors";
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, errors.c_str(), O_WRONLY | O_CREAT, 0600);
  pid_t child = 0;
  const int failure =
      posix_spawnp(&child, arguments[0], &files, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&files);

  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) != child) {
    throw std::runtime_error("cannot run " + std::string(arguments[0]));
  }
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_file(output),
          read_file(errors)};
}

}  // namespace r600cl::test
