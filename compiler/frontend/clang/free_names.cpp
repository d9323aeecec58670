#include "compiler/frontend/clang/free_names.h"

#include <clang/Lex/Preprocessor.h>

#include "compiler/frontend/clang/dialect.h"

namespace r600cl::frontend {

using namespace clang::tok;

FreeNames::FreeNames(clang::Preprocessor& preprocessor, clang::LangOptions& language)
    : language_(language),
      asm_(*preprocessor.getIdentifierInfo("asm")),
      is_before_3_(language.OpenCLVersion < kOpenClC30) {
  // Clang reserves these words of OpenCL C 2.0 in every version.
  for (const char* word : {"generic", "pipe"}) {
    if (is_before_3_) preprocessor.getIdentifierInfo(word)->revertTokenIDToIdentifier();
  }
}

void FreeNames::follow(const clang::Token& token) {
  hide_builtins_from_declaration(token);
  switch_asm_keyword(token);
}

bool FreeNames::is_later_function(const clang::Token& token) const {
  if (token.isNot(identifier)) return false;
  const llvm::StringRef name = token.getIdentifierInfo()->getName();
  return name.starts_with("amd_") ||
         (is_before_3_ && llvm::is_contained({"popcount", "get_image_array_size"}, name));
}

// Outside all braces, the name of a later function starts a declaration. Clang must not see its own
// then, or it would refuse a variable, and take a function for one without side effects.
void FreeNames::hide_builtins_from_declaration(const clang::Token& token) {
  if (depth_ > 0) {
    language_.DeclareOpenCLBuiltins = true;
  } else if (is_later_function(token)) {
    language_.DeclareOpenCLBuiltins = false;
  }
  if (token.is(l_brace)) ++depth_;
  if (token.is(r_brace)) --depth_;
}

// `asm` is a keyword where a statement can start, unless the program has used it as a name.
void FreeNames::switch_asm_keyword(const clang::Token& token) {
  asm_is_name_ |= token.is(identifier) && token.getIdentifierInfo() == &asm_;
  const bool is_keyword =
      !asm_is_name_ && token.isOneOf(semi, l_brace, r_brace, r_paren, colon, kw_else, kw_do);
  if (is_keyword == (asm_.getTokenID() == kw_asm)) return;
  is_keyword ? asm_.revertIdentifierToTokenID(kw_asm) : asm_.revertTokenIDToIdentifier();
}

}  // namespace r600cl::frontend
