#include "compiler/backend/compile.h"

#include "compiler/backend/import/import.h"
#include "compiler/backend/pipeline/variants.h"

namespace r600cl::backend {

std::vector<compiler::Variant> compile(llvm::Function& kernel, const Options& options) {
  return make_variants(import_kernel(kernel), options);
}

}  // namespace r600cl::backend
