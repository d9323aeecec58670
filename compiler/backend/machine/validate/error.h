// What the two halves of the validator share.
#pragma once

#include <stdexcept>

#include "compiler/backend/machine/validate/validate.h"

namespace r600cl::backend::machine {

struct ValidationError : std::logic_error {
  ValidationError(u32 at, const char* problem) : logic_error(problem), position(at) {}

  u32 position;
};

inline void require(bool holds, u32 position, const char* problem) {
  if (!holds) throw ValidationError(position, problem);
}

// These throw a ValidationError. The second relies on the first.
void validate_form(const Code& code, Stage stage);
void validate_registers(const Code& code, Stage stage);

}  // namespace r600cl::backend::machine
