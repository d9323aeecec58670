// The only file system that Clang sees. It notes every path that is tried, so that the cache can
// tell when a build is out of date, and so that a later release can repeat it without the disk.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/binary/recipe.h"

namespace r600cl::frontend {

class SourceFiles : public llvm::vfs::FileSystem {
 public:
  // Serves our own headers and all that the recipe has, its source as `file_name`. With
  // `read_disk`, adds to the recipe's files whatever else is asked for.
  SourceFiles(compiler::Recipe& recipe, llvm::StringRef file_name, bool read_disk);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override;
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& path) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override;

 private:
  void provide(llvm::StringRef path, std::string contents);
  std::optional<llvm::StringRef> contents_of(const std::string& path);

  std::vector<compiler::IncludedFile>& files_;
  bool read_disk_;
  llvm::StringMap<size_t> positions_;      // in files_
  llvm::StringMap<std::string> cleaned_;   // those of files_ that have been asked for
  llvm::StringMap<std::string> provided_;  // all that is not from the disk
};

}  // namespace r600cl::frontend
