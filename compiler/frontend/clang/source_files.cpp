#include "compiler/frontend/clang/source_files.h"

#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>

#include "compiler/frontend/clang/own_headers.h"
#include "compiler/frontend/clang/source_text.h"
#include "compiler/protocol/files.h"

namespace r600cl::frontend {
namespace {

using llvm::sys::fs::file_type;

// On the disk, where ".." leads depends on links, so there it must stay.
std::string without_dots(llvm::StringRef path, bool is_on_disk) {
  llvm::SmallString<128> plain(path);
  llvm::sys::path::remove_dots(plain, !is_on_disk);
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

SourceFiles::SourceFiles(compiler::Recipe& recipe, llvm::StringRef file_name, bool read_disk)
    : files_(recipe.files), read_disk_(read_disk) {
  for (const auto& [position, file] : llvm::enumerate(files_)) positions_[file.path] = position;
  // Of two headers with one name, the first counts. Quotes look beside the source before any
  // folder.
  for (const auto& [name, contents] : llvm::reverse(recipe.headers)) {
    const std::string text = clean_source(contents.value());
    provide(name, text);
    provide(own_path(kHeaderFolder) + '/' + name, text);
  }
  provide(file_name, clean_source(recipe.source));
  provide(own_path(kClangHeader), clang_header_text());
  provide(own_path(kPrelude), prelude_text());
}

void SourceFiles::provide(llvm::StringRef path, std::string contents) {
  provided_[without_dots(path, false)] = std::move(contents);
}

std::optional<llvm::StringRef> SourceFiles::contents_of(const std::string& path) {
  if (const auto found = provided_.find(without_dots(path, false)); found != provided_.end())
    return found->second;
  const std::string plain = without_dots(path, true);
  // Clang looks for its header in the working directory and along -I first, but must find ours.
  if (plain.empty() || plain.starts_with(kOwnDirectory) ||
      llvm::sys::path::filename(plain) == llvm::StringRef(kClangHeader))
    return std::nullopt;

  if (read_disk_ && positions_.try_emplace(plain, files_.size()).second) {
    files_.push_back({.path = plain, .contents = compiler::read_included_file(plain)});
  }
  const auto found = positions_.find(plain);
  if (found == positions_.end() || !files_[found->second].contents) return std::nullopt;
  const auto [cleaned, is_new] = cleaned_.try_emplace(plain);
  if (is_new) cleaned->second = clean_source(*files_[found->second].contents);
  return cleaned->second;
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
