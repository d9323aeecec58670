// Leaves to the program the names that OpenCL C 1.1 did, although Clang or AMD now use them:
//
//   constant int popcount[] = {0, 1, 1, 2};
//   int asm, generic;
#pragma once

namespace clang {
class IdentifierInfo;
class LangOptions;
class Preprocessor;
class Token;
}  // namespace clang

namespace r600cl::frontend {

class FreeNames {
 public:
  FreeNames(clang::Preprocessor& preprocessor, clang::LangOptions& language);

  // Takes each token as the parser reads it.
  void follow(const clang::Token& token);

 private:
  bool is_later_function(const clang::Token& token) const;
  void hide_builtins_from_declaration(const clang::Token& token);
  void switch_asm_keyword(const clang::Token& token);

  clang::LangOptions& language_;
  clang::IdentifierInfo& asm_;
  bool is_before_3_;
  bool asm_is_name_ = false;
  int depth_ = 0;  // of braces
};

}  // namespace r600cl::frontend
