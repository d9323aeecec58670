#include "compiler/library/embedded.h"

namespace r600cl::library {
namespace {

alignas(4) const unsigned char kBuiltins[] = {
#embed R600CL_BUILTINS
};

const unsigned char kHeader[] = {
#embed R600CL_CLANG_HEADER
};

std::string_view view(const unsigned char* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

std::string_view bitcode() { return view(kBuiltins, sizeof kBuiltins); }
std::string_view clang_header() { return view(kHeader, sizeof kHeader); }

}  // namespace r600cl::library
