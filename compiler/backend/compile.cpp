#include "compiler/backend/compile.h"

#include <mutex>

#include "compiler/backend/import/import.h"
#include "compiler/backend/pipeline/variants.h"

namespace r600cl::backend {

std::vector<compiler::Variant> compile(llvm::Function& kernel, const Options& options) {
  static std::mutex llvm_context;  // which all kernels share
  std::unique_lock lock(llvm_context);
  ir::Function function = import_kernel(kernel);
  lock.unlock();
  return make_variants(std::move(function), options);
}

}  // namespace r600cl::backend
