// The macros of -D are already defined where these are included, and must not change them.
#include "compiler/frontend/clang/own_headers.h"

#include <fmt/format.h>

#include "compiler/library/embedded.h"

namespace r600cl::frontend {

std::string own_path(std::string_view name) { return fmt::format("{}/{}", kOwnDirectory, name); }

std::string clang_header_text() {
  return fmt::format(R"(#pragma push_macro("printf")
#pragma push_macro("format")
#undef printf
#undef format
#define printf(...) __r600_printf(__VA_ARGS__)
{}
int printf(__constant const char*, ...) __attribute__((format(printf, 1, 2)));
#pragma pop_macro("format")
#pragma pop_macro("printf")
)",
                     library::clang_header());
}

// Real programs use `static` and `extern`, which OpenCL C 1.1 lacks. It does have aligned accesses
// to a single half, which later versions dropped and Clang does not declare. For doubles, fma is
// one instruction.
std::string prelude_text() {
  return R"(
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#ifdef cl_khr_fp64
#define FP_FAST_FMA 1
#endif
#define vloada_half vload_half
#define vstorea_half vstore_half
#define vstorea_half_rte vstore_half_rte
#define vstorea_half_rtz vstore_half_rtz
#define vstorea_half_rtp vstore_half_rtp
#define vstorea_half_rtn vstore_half_rtn
)";
}

}  // namespace r600cl::frontend
