#include "compiler/frontend/clang/source_text.h"

#include <llvm/Support/ConvertUTF.h>

namespace r600cl::frontend {

std::string clean_source(std::string_view source) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  constexpr char kDosEndOfFile = '\x1A';

  const llvm::ArrayRef<char> pairs(source.data(), source.size() & ~size_t{1});
  std::string converted;
  if (llvm::hasUTF16ByteOrderMark(pairs) && llvm::convertUTF16ToUTF8String(pairs, converted)) {
    source = converted;
  }

  std::string clean;
  clean.reserve(source.size());
  for (const char c : source) {
    if (c != '\0') clean += c;
    if (c == kByteOrderMark.back() && clean.ends_with(kByteOrderMark)) {
      clean.resize(clean.size() - kByteOrderMark.size());
    }
  }
  if (clean.ends_with(kDosEndOfFile)) clean.pop_back();
  return clean;
}

}  // namespace r600cl::frontend
