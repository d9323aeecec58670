// For tests of single passes: from the IR's text to the text of the code after them.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/backend/machine/passes.h"

namespace r600cl::backend::machine {

using Rewrite = std::function<void(Code&)>;

inline constexpr u32 kPlenty = 200;  // a budget

// These run the passes that they need first.
void scheduling(Code& code);
void allocating(Code& code);

// Starts with a new line, as the expectations do.
std::string after(const std::vector<Rewrite>& passes, const std::string& text,
                  hw::Family family = hw::Family::Cypress);
void expect_unchanged(const Rewrite& pass, const std::string& text);

inline constexpr const char* kCountingLoop = R"(
    %r = loop (%i = 0) {
      %next = ADD_INT %i, 3
      break SETGT_INT %next, c[24] (%next)
    } (%next)
    lds.WRITE 0, %r)";

}  // namespace r600cl::backend::machine
