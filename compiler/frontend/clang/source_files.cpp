#include "compiler/frontend/clang/source_files.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "compiler/frontend/clang/source_text.h"
#include "compiler/protocol/files.h"

namespace r600cl::frontend {
namespace {

using llvm::sys::fs::file_type;

std::string without_dots(llvm::StringRef path) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain);
  return plain.str().str();
}

// A file is known by its name and contents, so that `#pragma once` sees through links and ".."
// both on the disk and in a recipe.
llvm::vfs::Status status_of(llvm::StringRef path, std::optional<llvm::StringRef> contents) {
  const llvm::sys::fs::UniqueID id(
      llvm::xxh3_64bits(contents ? llvm::sys::path::filename(path) : path),
      contents ? llvm::xxh3_64bits(*contents) : 0);
  return {path,
          id,
          {},
          0,
          0,
          contents ? contents->size() : 0,
          contents ? file_type::regular_file : file_type::directory_file,
          llvm::sys::fs::all_read};
}

class OpenFile : public llvm::vfs::File {
 public:
  OpenFile(llvm::StringRef path, llvm::StringRef contents)
      : status_(status_of(path, contents)), contents_(contents) {}

  llvm::ErrorOr<llvm::vfs::Status> status() override { return status_; }
  std::error_code close() override { return {}; }
  llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>> getBuffer(const llvm::Twine& name, int64_t,
                                                               bool, bool) override {
    return llvm::MemoryBuffer::getMemBufferCopy(contents_, name);
  }

 private:
  llvm::vfs::Status status_;
  llvm::StringRef contents_;
};

}  // namespace

SourceFiles::SourceFiles(std::vector<compiler::IncludedFile>& files, bool read_disk)
    : files_(files), read_disk_(read_disk) {
  for (const auto& [position, file] : llvm::enumerate(files)) positions_[file.path] = position;
}

void SourceFiles::provide(llvm::StringRef path, std::string contents) {
  provided_[without_dots(path)] = std::move(contents);
}

std::optional<llvm::StringRef> SourceFiles::contents_of(const std::string& path) {
  const std::string plain = without_dots(path);
  if (const auto found = provided_.find(plain); found != provided_.end()) return found->second;
  if (plain.empty() || plain.starts_with(kOwnDirectory) ||
      llvm::sys::path::filename(plain) == kClangHeader)
    return std::nullopt;

  if (read_disk_ && positions_.try_emplace(plain, files_.size()).second) {
    files_.push_back({.path = plain, .contents = compiler::read_included_file(plain)});
  }
  const auto found = positions_.find(plain);
  if (found == positions_.end() || !files_[found->second].contents) return std::nullopt;
  provide(plain, clean_source(*files_[found->second].contents));
  return provided_[plain];
}

// Whatever is not a file passes for a directory. Then only files need to be noted.
llvm::ErrorOr<llvm::vfs::Status> SourceFiles::status(const llvm::Twine& path) {
  return status_of(path.str(), contents_of(path.str()));
}

llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> SourceFiles::openFileForRead(
    const llvm::Twine& path) {
  const std::optional<llvm::StringRef> contents = contents_of(path.str());
  if (!contents) return std::errc::no_such_file_or_directory;
  return std::make_unique<OpenFile>(path.str(), *contents);
}

llvm::vfs::directory_iterator SourceFiles::dir_begin(const llvm::Twine&, std::error_code& error) {
  error = std::make_error_code(std::errc::not_supported);
  return {};
}

std::error_code SourceFiles::setCurrentWorkingDirectory(const llvm::Twine&) {
  return std::make_error_code(std::errc::not_supported);
}

llvm::ErrorOr<std::string> SourceFiles::getCurrentWorkingDirectory() const { return "/"; }

}  // namespace r600cl::frontend
