#include "compiler/frontend/clang/expansion_limit.h"

#include <clang/Lex/MacroArgs.h>
#include <clang/Lex/Preprocessor.h>
#include <fmt/format.h>

#include "support/types.h"

namespace r600cl::frontend {
namespace {

constexpr u64 kMaxMillionTokens = 30;
// Finding and opening a file takes as long as this many.
constexpr u64 kTokensPerInclude = 100;

class ExpansionCounter : public clang::PPCallbacks {
  void MacroExpands(const clang::Token&, const clang::MacroDefinition& definition,
                    clang::SourceRange, const clang::MacroArgs* arguments) override {
    add(1 + definition.getMacroInfo()->getNumTokens());
    for (u32 i = 0; arguments != nullptr && i < arguments->getNumMacroArguments(); ++i)
      add(clang::MacroArgs::getArgLength(arguments->getUnexpArgument(i)));
  }

  void FileChanged(clang::SourceLocation, FileChangeReason reason,
                   clang::SrcMgr::CharacteristicKind, clang::FileID) override {
    if (reason == EnterFile) add(kTokensPerInclude);
  }

  void add(u64 tokens) {
    tokens_ += tokens;
    if (tokens_ <= kMaxMillionTokens * 1'000'000) return;
    llvm::report_fatal_error(llvm::Twine(fmt::format(
        "macros and includes expand to more than {} million tokens", kMaxMillionTokens)));
  }

  u64 tokens_ = 0;
};

}  // namespace

void limit_expansion(clang::Preprocessor& preprocessor) {
  preprocessor.addPPCallbacks(std::make_unique<ExpansionCounter>());
}

}  // namespace r600cl::frontend
