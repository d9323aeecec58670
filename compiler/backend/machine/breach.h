// What the two halves of the validator share.
#pragma once

#include <stdexcept>

#include "compiler/backend/machine/validate.h"

namespace r600cl::backend::machine {

struct Breach : std::logic_error {
  Breach(u32 at, const char* problem) : logic_error(problem), position(at) {}

  u32 position;
};

inline void require(bool holds, u32 position, const char* problem) {
  if (!holds) throw Breach(position, problem);
}

// These throw a Breach. The second relies on the first.
void validate_form(const Code& code, Stage stage);
void validate_registers(const Code& code, Stage stage);

}  // namespace r600cl::backend::machine
