#include "tests/compiler/backend/llvm/import_text.h"

#include <llvm/AsmParser/Parser.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/SourceMgr.h>

#include "compiler/backend/import/import.h"

namespace r600cl::test {

backend::ir::Function import_text(const std::string& module) {
  const std::string preamble = R"(
      target datalayout = "e-p:32:32-i64:64-n32:64-A5-G1"
      declare i32 @__r600_parameter(i32)
      declare i32 @__r600_local_id(i32)
      declare void @__r600_barrier(i32)
  )";
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const auto parsed = llvm::parseAssemblyString(preamble + module, error, context);
  if (!parsed) throw std::invalid_argument(error.getMessage().str());
  return backend::import_kernel(*parsed->getFunction("test"));
}

}  // namespace r600cl::test
