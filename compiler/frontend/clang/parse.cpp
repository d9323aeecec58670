#include "compiler/frontend/clang/parse.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/frontend/clang/command_line.h"
#include "compiler/frontend/clang/compatibility.h"
#include "compiler/frontend/clang/dialect.h"
#include "compiler/frontend/clang/double_arguments.h"
#include "compiler/frontend/clang/expansion_limit.h"
#include "compiler/frontend/clang/extensions.h"
#include "compiler/frontend/clang/free_names.h"
#include "compiler/frontend/clang/lax_declarations.h"
#include "compiler/frontend/clang/log_printer.h"
#include "compiler/frontend/clang/own_headers.h"
#include "compiler/frontend/clang/pointer_conversions.h"
#include "compiler/frontend/clang/source_files.h"
#include "compiler/frontend/link/modules.h"

namespace r600cl::frontend {
namespace {

struct Attempt : Parsed {
  bool has_double_arguments = false;  // looked for only after an error
};

// An inline function of a header is defined in each object that includes it.
void share_if_inline(llvm::GlobalValue& value, const clang::Decl& declaration) {
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  if (function != nullptr && function->isInlined() && !value.isDeclaration() &&
      !value.hasLocalLinkage()) {
    value.setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
}

void record_options(llvm::Module& module, const compiler::BuildOptions& options) {
  module.addModuleFlag(llvm::Module::Max, kOptimizeFlag, options.optimize ? 1U : 0U);
  if (!llvm::is_contained(options.flags, "-cl-fp32-correctly-rounded-divide-sqrt")) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) function.addFnAttr(kCorrectlyRounded);
  }
}

class GenerateIr : public clang::ASTFrontendAction {
 public:
  GenerateIr(llvm::LLVMContext& context, bool checks_pointers, ExpansionLimit& limit,
             Attempt& result)
      : context_(context), checks_pointers_(checks_pointers), limit_(limit), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef file) override {
    limit_.watch(clang.getPreprocessor());
    auto declarations = std::make_unique<LaxDeclarations>();
    clang.getPreprocessor().setTokenWatcher(
        [names = FreeNames(clang.getPreprocessor(), clang.getLangOpts()),
         &lax = *declarations](const clang::Token& token) mutable {
          names.follow(token);
          lax.follow(token);
        });
    add_extensions(clang);
    // The name of an argument's type is kept in binaries, and must hold no path.
    clang::PrintingPolicy policy = clang.getASTContext().getPrintingPolicy();
    policy.AnonymousTagLocations = false;
    clang.getASTContext().setPrintingPolicy(policy);
    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(
        clang.getDiagnostics(), file, &clang.getVirtualFileSystem(), clang.getHeaderSearchOpts(),
        clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_));
    generator_ = generator.get();
    std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
    consumers.push_back(std::move(declarations));
    consumers.push_back(std::move(generator));
    return std::make_unique<clang::MultiplexConsumer>(std::move(consumers));
  }

  void ExecuteAction() override {
    ASTFrontendAction::ExecuteAction();
    clang::ASTContext& ast = getCompilerInstance().getASTContext();
    if (checks_pointers_) check_pointer_conversions(ast);
    result_.has_double_arguments =
        ast.getDiagnostics().hasErrorOccurred() && has_double_arguments(ast);
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    if (generator_ == nullptr || clang.getDiagnostics().hasErrorOccurred()) return;
    for (llvm::GlobalValue& value : generator_->GetModule()->global_values()) {
      const clang::Decl* declaration = generator_->GetDeclForMangledName(value.getName());
      if (declaration == nullptr) continue;
      share_if_inline(value, *declaration);
      const clang::PresumedLoc at =
          clang.getSourceManager().getPresumedLoc(declaration->getLocation());
      if (at.isInvalid()) continue;
      result_.locations[value.getName()] =
          fmt::format("{}:{}:{}", at.getFilename(), at.getLine(), at.getColumn());
    }
    result_.reads_clock = clang.getPreprocessor().SawDateOrTime();
    result_.module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule());
    // SPIR names no native integers, and LLVM would then compute in any width.
    result_.module->setDataLayout(result_.module->getDataLayoutStr() + "-n32:64");
  }

  llvm::LLVMContext& context_;
  bool checks_pointers_;
  ExpansionLimit& limit_;
  Attempt& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> make_invocation(const compiler::BuildOptions& options,
                                                           const compiler::Recipe& recipe,
                                                           const std::string& file_name) {
  const std::vector<std::string> arguments = clang_arguments(options, recipe);
  std::vector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  clang::TextDiagnosticBuffer complaints;
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, words,
                                                 *make_diagnostics(complaints))) {
    throw compiler::OptionError(complaints.err_begin()->second);
  }

  invocation->getHeaderSearchOpts().AddPath(own_path(kHeaderFolder), clang::frontend::Angled, false,
                                            true);
  // Paths go in as they are: among the arguments, a leading '=' or '-' would mean something.
  for (const std::string& directory : options.include_directories) {
    invocation->getHeaderSearchOpts().AddPath(directory, clang::frontend::Angled, false, true);
  }
  invocation->getFrontendOpts().Inputs = {{file_name, clang::InputKind(clang::Language::OpenCL)}};
  return invocation;
}

Attempt parse_once(compiler::Recipe& recipe, const compiler::BuildOptions& options, bool read_disk,
                   ExpansionLimit& limit, llvm::LLVMContext& context) {
  const bool is_named = !recipe.file_name.empty() && recipe.file_name != "-";
  const std::string file_name = is_named ? recipe.file_name : "input.cl";
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(recipe, file_name, read_disk);

  Attempt result;
  llvm::raw_string_ostream log(result.log);
  const auto instance = make_instance(make_invocation(options, recipe, file_name));
  clang::CompilerInstance& clang = *instance;
  clang.getCodeGenOpts().DiscardValueNames = context.shouldDiscardValueNames();
  LogPrinter printer(log, clang.getDiagnosticOpts(), has_doubles(options, recipe));
  attach(clang, files, printer);
  clang.setVerboseOutputStream(log);
  // The recipe of a stored binary has built once, and must always build again.
  GenerateIr action(context, read_disk, limit, result);
  if (!clang.ExecuteAction(action)) result.module.reset();
  if (result.module) record_options(*result.module, options);
  printer.print_hints();
  return result;
}

std::string first_error_in(llvm::StringRef log) {
  for (const llvm::StringRef line : llvm::split(log, '\n')) {
    const auto [place, message] = line.split("error: ");
    if (!message.empty()) return (place + message).str();
  }
  return "";
}

}  // namespace

// With doubles, `vector * 0.5` and `sqrt(2)` are errors in a program of floats. Such a program
// builds on the chips without doubles, and so is to build on the others too. The recipe keeps the
// files of both attempts, as the result depends on them all.
Parsed parse(compiler::Recipe& recipe, const compiler::BuildOptions& options, bool read_disk,
             llvm::LLVMContext& context) {
  ExpansionLimit limit;
  Attempt first = parse_once(recipe, options, read_disk, limit, context);
  if (first.module || !has_doubles(options, recipe) || !limit.allows_repeat()) return first;
  // The host has seen that the device has doubles, and would pass them to a kernel of floats.
  if (first.has_double_arguments) return first;
  // OpenCL C 3.0 demands that a feature's macro tell what the device has.
  if (options.version == kOpenClC30) return first;

  compiler::BuildOptions without_doubles = options;
  without_doubles.allows_doubles = false;
  Attempt second = parse_once(recipe, without_doubles, read_disk, limit, context);
  if (!second.module) return first;
  second.log +=
      fmt::format("note: built as for a chip without doubles, as it fails with them: {}\n",
                  first_error_in(first.log));
  return second;
}

}  // namespace r600cl::frontend
