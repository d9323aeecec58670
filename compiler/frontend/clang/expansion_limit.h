// A few lines of macros or includes can expand for ever.
#pragma once

namespace clang {
class Preprocessor;
}

namespace r600cl::frontend {

// Clang cannot be made to stop in mid-expansion, so passing the limit is a fatal error of LLVM's,
// which ends the worker with a log.
void limit_expansion(clang::Preprocessor& preprocessor);

}  // namespace r600cl::frontend
