#include "compiler/frontend/link/modules.h"

#include <fmt/format.h>
#include <llvm/ADT/ScopeExit.h>
#include <llvm/AsmParser/Parser.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/IPO/GlobalDCE.h>
#include <llvm/Transforms/IPO/Internalize.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/frontend/error.h"
#include "compiler/frontend/source_lines.h"

namespace r600cl::frontend {
namespace {

// LLVM reads the bitcode of its earlier versions, but may misread that of later ones.
void refuse_if_newer(std::string_view bitcode) {
  const std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString({bitcode, ""})).value_or("");
  llvm::StringRef rest = producer;
  unsigned major = 0;
  if (!rest.consume_front("LLVM") || rest.consumeInteger(10, major) || major <= LLVM_VERSION_MAJOR)
    return;
  throw ProgramError(fmt::format(
      "the program binary needs a driver built with LLVM {} or later, and this one has LLVM {}; "
      "build the program from its source",
      major, LLVM_VERSION_MAJOR));
}

std::unique_ptr<llvm::Module> read_module(std::string_view bitcode, llvm::LLVMContext& context) {
  refuse_if_newer(bitcode);
  auto module = llvm::parseBitcodeFile({bitcode, ""}, context);
  if (!module) {
    throw ProgramError("the program binary cannot be read: " + llvm::toString(module.takeError()));
  }
  return std::move(*module);
}

void append_message(const llvm::DiagnosticInfo* diagnostic, void* text) {
  llvm::raw_string_ostream out(*static_cast<std::string*>(text));
  llvm::DiagnosticPrinterRawOStream printer(out);
  diagnostic->print(printer);
}

// An object of a later Clang may call the body of a kernel that an earlier one compiled.
void resolve_kernel_bodies(llvm::Module& module) {
  for (llvm::Function& body : module) {
    llvm::StringRef name = body.getName();
    if (!body.isDeclaration() || !name.consume_front(kKernelBodyPrefix)) continue;
    if (llvm::Function* kernel = module.getFunction(name)) body.replaceAllUsesWith(kernel);
  }
}

// Gives whatever refers to the kernel a copy that is an ordinary function.
void detach_users(llvm::Function& kernel) {
  llvm::ValueToValueMapTy values;
  llvm::Function* body = llvm::CloneFunction(&kernel, values);
  body->setName(kKernelBodyPrefix + kernel.getName());
  body->setCallingConv(llvm::CallingConv::SPIR_FUNC);
  kernel.replaceAllUsesWith(body);
  for (llvm::User* user : body->users()) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    if (call != nullptr) call->setCallingConv(body->getCallingConv());
  }
}

void erase_local_names(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) parameter.setName("");
  for (llvm::BasicBlock& block : function) block.setName("");
  for (llvm::Instruction& instruction : llvm::instructions(function)) instruction.setName("");
}

}  // namespace

bool is_kernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::SPIR_KERNEL && !function.isDeclaration();
}

bool wants_optimizing(const llvm::Module& module) {
  return !llvm::mdconst::extract<llvm::ConstantInt>(module.getModuleFlag(kOptimizeFlag))->isZero();
}

std::unique_ptr<llvm::Module> link(std::span<const std::string> bitcodes,
                                   llvm::LLVMContext& context) {
  // Without a handler, LLVM would end the process at an error.
  std::string message;
  context.setDiagnosticHandlerCallBack(append_message, &message);
  const auto restore =
      llvm::make_scope_exit([&] { context.setDiagnosticHandlerCallBack(nullptr); });

  std::unique_ptr<llvm::Module> linked = read_module(bitcodes.front(), context);
  llvm::Linker linker(*linked);
  for (const std::string& bitcode : bitcodes.subspan(1)) {
    if (linker.linkInModule(read_module(bitcode, context))) throw ProgramError(message);
  }
  resolve_kernel_bodies(*linked);
  return linked;
}

void internalize(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (is_kernel(function) && !function.use_empty()) detach_users(function);
  }
  llvm::internalizeModule(module, [](const llvm::GlobalValue& value) {
    const auto* function = llvm::dyn_cast<llvm::Function>(&value);
    return function != nullptr && is_kernel(*function);
  });
  llvm::ModuleAnalysisManager analyses;
  llvm::GlobalDCEPass().run(module, analyses);
}

std::string bitcode_of(const llvm::Module& module, bool is_executable) {
  const std::unique_ptr<llvm::Module> copy = llvm::CloneModule(module);
  remove_line_tables(*copy);
  copy->setSourceFileName("");
  // The strings of __attribute__((annotate)) include the source's path.
  for (llvm::GlobalVariable& variable : copy->globals()) {
    if (variable.getSection() == "llvm.metadata" && variable.hasPrivateLinkage()) {
      variable.setInitializer(llvm::Constant::getNullValue(variable.getValueType()));
    }
  }
  for (llvm::StructType* type : copy->getIdentifiedStructTypes()) type->setName("");
  for (llvm::Function& function : *copy) erase_local_names(function);
  for (llvm::GlobalValue& value : copy->global_values()) {
    if (is_executable && value.hasLocalLinkage()) value.setName("");
  }

  // Bitcode lists all the kinds of metadata that its context has met, in earlier builds too. Text
  // does not, so it takes the module to a new context.
  std::string text;
  llvm::raw_string_ostream(text) << *copy;
  llvm::LLVMContext context;
  llvm::SMDiagnostic error;
  const std::unique_ptr<llvm::Module> fresh = llvm::parseAssemblyString(text, error, context);
  if (!fresh) throw std::logic_error(error.getMessage().str());

  return whole_bitcode_of(*fresh);
}

std::string whole_bitcode_of(const llvm::Module& module) {
  std::string bitcode;
  llvm::raw_string_ostream out(bitcode);
  llvm::WriteBitcodeToFile(module, out);
  return bitcode;
}

}  // namespace r600cl::frontend
