#include "compiler/frontend/clang/command_line.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/frontend/clang/dialect.h"
#include "compiler/frontend/clang/own_headers.h"

namespace r600cl::frontend {

std::vector<std::string> clang_arguments(const compiler::BuildOptions& options,
                                         const compiler::Recipe& recipe) {
  std::vector<std::string> arguments{
      // The target that assumes least: it passes structs and unions as the bytes that they are.
      "-triple", "spir", "-U__SPIR", "-U__SPIR__", "-U__SPIR32", "-U__SPIR32__", "-D__AMD__",
      "-D__AMDGPU__", "-D__R600__", fmt::format("-D__{}__", hw::chip_of(recipe.family).llvm_cpu),
      "-x", "cl", "-cl-kernel-arg-info", "-finclude-default-header", "-fdeclare-opencl-builtins",
      "-fno-builtin", "-nostdsysteminc", "-nobuiltininc", "-internal-isystem",
      std::string(kOwnDirectory), "-include", own_path(kPrelude),
      // No pass runs here. This only has lifetimes marked, and nothing marked optnone.
      "-O2", "-fdenormal-fp-math-f32=preserve-sign", "-ffp-contract=on", "-ferror-limit", "20",
      "-Wno-stack-exhausted",
      // What real programs get wrong and other drivers forgive: plain `inline`, type punning,
      // passing a variable that has no value yet, and three mistakes that C used to let pass.
      "-fgnu89-inline", "-relaxed-aliasing", "-no-enable-noundef-analysis", "-fno-finite-loops",
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
      "-Wno-error=implicit-int"};
  llvm::append_range(arguments, dialect_arguments(options, recipe));
  if (llvm::is_contained(options.flags, "-Werror")) {
    std::erase_if(arguments,
                  [](const std::string& word) { return word.starts_with("-Wno-error"); });
  }
  if (recipe.annotation != compiler::Annotation::None) {
    // With the root as its folder, Clang leaves the files' names as they were given.
    arguments.insert(arguments.end(),
                     {"-debug-info-kind=line-tables-only", "-gno-column-info", "-dwarf-version=5",
                      "-gembed-source", "-fdebug-compilation-dir=/"});
  }
  llvm::append_range(arguments, options.flags);
  for (const auto& macro : options.macros) {
    arguments.insert(arguments.end(), {macro.undefine ? "-U" : "-D", macro.text});
  }
  return arguments;
}

}  // namespace r600cl::frontend
