// The IR that intrinsics.h describes, as C++ sees it: for the front end and both back ends.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "hardware/isa/alu_ops.h"
#include "support/types.h"

namespace r600cl::library {

inline constexpr unsigned kPrivateSpace = 0;
inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kConstantSpace = 2;
inline constexpr unsigned kLocalSpace = 3;

// On a kernel's parameter, or the variable that stands for a __local argument.
inline constexpr std::string_view kOffsetAttribute = "r600-offset";
// On the parameter that stands for a written image.
inline constexpr std::string_view kImageAttribute = "r600-image";

inline constexpr std::string_view kIntrinsicPrefix = "__r600_";

enum class Intrinsic : u8 {
#define R600CL_INTRINSIC(id, name, op) id,
#include "compiler/library/intrinsics.def"
#undef R600CL_INTRINSIC
  // These have no declaration in intrinsics.h, and never leave the front end.
  SamplerConstant,  // Clang's own, for a sampler in the source
  ArgumentHandle,   // an image or a sampler that is the kernel's argument
};

struct IntrinsicInfo {
  Intrinsic intrinsic;
  std::string_view name;
  hw::AluOp op;
};

inline constexpr std::array kIntrinsics{
#define R600CL_INTRINSIC(id, name, op) IntrinsicInfo{Intrinsic::id, name, hw::AluOp::op},
#include "compiler/library/intrinsics.def"
#undef R600CL_INTRINSIC
};

// By its name without mangling. Null if it is not one of intrinsics.def.
constexpr const IntrinsicInfo* intrinsic_named(std::string_view name) {
  if (!name.starts_with(kIntrinsicPrefix)) return nullptr;
  name.remove_prefix(kIntrinsicPrefix.size());
  const auto* found = std::ranges::find(kIntrinsics, name, &IntrinsicInfo::name);
  return found != kIntrinsics.end() ? found : nullptr;
}

}  // namespace r600cl::library
