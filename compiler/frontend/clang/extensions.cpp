#include "compiler/frontend/clang/extensions.h"

#include <clang/Basic/DiagnosticSema.h>
#include <clang/Basic/TargetInfo.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/ExternalSemaSource.h>
#include <clang/Sema/Lookup.h>
#include <fmt/core.h>

#include "compiler/abi/language.h"

namespace r600cl::frontend {
namespace {

std::vector<std::string_view> enabled_extensions(const clang::TargetInfo& target) {
  std::vector<std::string_view> names;
  llvm::append_range(names, compiler::kLanguageExtensions);
  llvm::append_range(names, compiler::kDoubleExtensions);
  std::erase_if(
      names, [&](std::string_view name) { return !target.getSupportedOpenCLOpts().lookup(name); });
  return names;
}

// Clang asks this about a name only where the program uses it without having declared it.
class Aliases : public clang::ExternalSemaSource {
 public:
  void InitializeSema(clang::Sema& sema) override {
    for (const std::string_view name : enabled_extensions(sema.getASTContext().getTargetInfo())) {
      sema.getOpenCLOptions().acceptsPragma(name);
    }
  }

  bool LookupUnqualified(clang::LookupResult& result, clang::Scope* scope) override {
    const clang::IdentifierInfo* name = result.getLookupName().getAsIdentifierInfo();
    if (name == nullptr || result.isForRedeclaration() ||
        result.getLookupKind() != clang::Sema::LookupOrdinaryName)
      return false;
    if (!name->isStr("printf") && !name->isStr("popcnt")) return false;

    clang::Sema& sema = result.getSema();
    const bool is_printf = name->isStr("printf");
    clang::LookupResult found(
        sema, sema.getPreprocessor().getIdentifierInfo(is_printf ? "__r600_printf" : "popcount"),
        result.getNameLoc(), clang::Sema::LookupOrdinaryName);
    // The program may have a popcount of its own, which calls popcnt.
    is_printf ? sema.LookupName(found, scope) : sema.LookupBuiltin(found);
    result.addAllDecls(found);
    result.resolveKind();
    return !result.empty();
  }
};

}  // namespace

void add_extensions(clang::CompilerInstance& clang) {
  // Clang defines macros only for the extensions that it knows.
  std::string macros;
  for (const std::string_view name : enabled_extensions(clang.getTarget())) {
    macros += fmt::format("#define {} 1\n", name);
  }
  clang::Preprocessor& preprocessor = clang.getPreprocessor();
  preprocessor.setPredefines(macros + preprocessor.getPredefines());
  clang.setExternalSemaSource(llvm::makeIntrusiveRefCnt<Aliases>());

  // `read_only` on what is no image. Clang drops the qualifier after this error, and goes on.
  clang.getDiagnostics().setSeverity(clang::diag::err_opencl_invalid_access_qualifier,
                                     clang::diag::Severity::Ignored, {});
}

}  // namespace r600cl::frontend
