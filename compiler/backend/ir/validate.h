#pragma once

#include <optional>
#include <string>

#include "compiler/backend/ir/function.h"

namespace r600cl::backend::ir {

enum class Level : uint8_t {
  Abstract,  // any instruction may appear
  Hardware,  // no abstract instruction and no private array is left
};

// The first violation of the rules that this folder's headers state, if there is one.
std::optional<std::string> validate(const Function& function, Level level = Level::Abstract);

}  // namespace r600cl::backend::ir
