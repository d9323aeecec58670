#pragma once

namespace r600cl {

// Whether standard output and standard error lead to the same file, pipe or terminal.
bool output_and_errors_are_joined();

}  // namespace r600cl
