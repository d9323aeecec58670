// The only file system that Clang sees. It notes every path that is tried, so that the cache can
// tell when a build is out of date, and so that a later release can repeat it without the disk.
#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/Support/VirtualFileSystem.h>

#include "compiler/binary/recipe.h"

namespace r600cl::frontend {

class SourceFiles : public llvm::vfs::FileSystem {
 public:
  // Serves `files`; with `read_disk`, adds to them whatever else is asked for.
  SourceFiles(std::vector<compiler::IncludedFile>& files, bool read_disk);

  // A file that is no part of the recipe.
  void provide(llvm::StringRef path, std::string contents);

  llvm::ErrorOr<llvm::vfs::Status> status(const llvm::Twine& path) override;
  llvm::ErrorOr<std::unique_ptr<llvm::vfs::File>> openFileForRead(const llvm::Twine& path) override;
  llvm::vfs::directory_iterator dir_begin(const llvm::Twine& path, std::error_code& error) override;
  std::error_code setCurrentWorkingDirectory(const llvm::Twine& path) override;
  llvm::ErrorOr<std::string> getCurrentWorkingDirectory() const override;

  static constexpr llvm::StringLiteral kOwnDirectory = "/<r600cl>";
  // Clang looks for it in the working directory and along -I first, but must find only ours.
  static constexpr llvm::StringLiteral kClangHeader = "opencl-c-base.h";

 private:
  std::optional<llvm::StringRef> contents_of(const std::string& path);

  std::vector<compiler::IncludedFile>& files_;
  bool read_disk_;
  llvm::StringMap<size_t> positions_;      // in files_
  llvm::StringMap<std::string> provided_;  // also the recipe's, once they are cleaned
};

}  // namespace r600cl::frontend
