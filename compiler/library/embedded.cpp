#include "compiler/library/embedded.h"

namespace r600cl::library {
namespace {

alignas(4) const unsigned char kOwn[] = {
#embed R600CL_BUILTINS
};

alignas(4) const unsigned char kLibclc[] = {
#embed R600CL_LIBCLC
};

const unsigned char kHeader[] = {
#embed R600CL_CLANG_HEADER
};

std::string_view view(const unsigned char* bytes, size_t size) {
  return {reinterpret_cast<const char*>(bytes), size};
}

}  // namespace

std::string_view own_bitcode() { return view(kOwn, sizeof kOwn); }
std::string_view libclc_bitcode() { return view(kLibclc, sizeof kLibclc); }
std::string_view clang_header() { return view(kHeader, sizeof kHeader); }

}  // namespace r600cl::library
