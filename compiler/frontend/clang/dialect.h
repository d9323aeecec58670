// The version of OpenCL C and the extensions that a source sees, as Clang must be told them.
#pragma once

#include <string>
#include <vector>

#include "compiler/protocol/options.h"

namespace r600cl::frontend {

inline constexpr unsigned kOpenClC30 = 300;

class Dialect {
 public:
  // `for_opencl_1_1` is the recipe's.
  Dialect(const compiler::BuildOptions& options, bool for_opencl_1_1);

  std::vector<std::string> clang_arguments() const;

  // Comes between Clang's header and the source.
  std::string prelude() const;

 private:
  bool for_opencl_1_1_;
  unsigned version_;
};

}  // namespace r600cl::frontend
