#include "compiler/frontend/parse.h"

#include <clang/AST/Decl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>

#include "compiler/binary/language.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/source_text.h"
#include "compiler/library/embedded.h"

namespace r600cl::frontend {
namespace {

constexpr size_t kMaxLogBytes = kMiB;

// Real programs use `static` and `extern`, which OpenCL C 1.1 lacks. It does have aligned accesses
// to a single half, which later versions dropped and Clang does not declare.
constexpr std::string_view kPrelude = R"(
#pragma OPENCL EXTENSION cl_clang_storage_class_specifiers : enable
#define vloada_half vload_half
#define vstorea_half vstore_half
#define vstorea_half_rte vstore_half_rte
#define vstorea_half_rtz vstore_half_rtz
#define vstorea_half_rtp vstore_half_rtp
#define vstorea_half_rtn vstore_half_rtn
)";

// Programs use some things of OpenCL C 1.2: popcount; !, && and || on floats; and `static` after
// they have disabled all extensions. But in 1.1 the names that came later are the program's to
// define, so 1.2's rules apply only on a second attempt, after one of these complaints.
constexpr auto kSignsOfVersion12 = std::to_array<std::string_view>({
    "undeclared identifier 'popcount'",
    "to unary expression",
    "invalid operands to binary expression",
    "storage class specifier",
});

compiler::BuildOptions with_rules_of_version_12(compiler::BuildOptions options) {
  const int shown = llvm::is_contained(options.flags, "-cl-std=CL1.0") ? 100 : 110;
  options.flags.insert(options.flags.end(), {"-cl-std=CL1.2", "-U__OPENCL_C_VERSION__",
                                             fmt::format("-D__OPENCL_C_VERSION__={}", shown)});
  return options;
}

std::string own_path(std::string_view name) {
  return fmt::format("{}/{}", SourceFiles::kOwnDirectory.data(), name);
}

std::vector<std::string> clang_arguments(const compiler::BuildOptions& options, hw::Family family) {
  std::vector<std::string> arguments{
      "-triple", "r600--", "-target-cpu", std::string(hw::chip_of(family).llvm_cpu), "-x", "cl",
      "-cl-std=CL1.1", "-cl-kernel-arg-info",
      fmt::format("-cl-ext=-all,+cl_clang_storage_class_specifiers,+{}",
                  fmt::join(compiler::kLanguageExtensions, ",+")),
      "-D__OPENCL_VERSION__=110", "-D__IMAGE_SUPPORT__=1", "-finclude-default-header",
      "-fdeclare-opencl-builtins", "-fno-builtin", "-nostdsysteminc", "-nobuiltininc",
      "-internal-isystem", SourceFiles::kOwnDirectory.str(), "-include", own_path("prelude.h"),
      // No pass runs here. This only has lifetimes marked, and nothing marked optnone.
      "-O2", "-fdenormal-fp-math-f32=preserve-sign", "-ffp-contract=on", "-ferror-limit", "20",
      "-Wno-stack-exhausted",
      // What real programs get wrong and other drivers forgive: plain `inline`, type punning,
      // passing a variable that has no value yet, and three mistakes that C used to let pass.
      "-fgnu89-inline", "-relaxed-aliasing", "-no-enable-noundef-analysis", "-fno-finite-loops",
      "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion",
      "-Wno-error=implicit-int"};
  if (llvm::is_contained(options.flags, "-Werror")) {
    std::erase_if(arguments,
                  [](const std::string& word) { return word.starts_with("-Wno-error"); });
  }
  llvm::append_range(arguments, options.flags);
  for (const auto& macro : options.macros) {
    arguments.insert(arguments.end(), {macro.undefine ? "-U" : "-D", macro.text});
  }
  return arguments;
}

// Stops printing, but not counting, once the log is longer than anyone would read.
class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options)
      : TextDiagnosticPrinter(log, options), log_(log) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (log_.tell() < kMaxLogBytes || level >= clang::DiagnosticsEngine::Error) {
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    } else {
      // NOLINTNEXTLINE(bugprone-parent-virtual-call)
      DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    }
  }

 private:
  llvm::raw_ostream& log_;
};

class GenerateIr : public clang::ASTFrontendAction {
 public:
  GenerateIr(llvm::LLVMContext& context, Parsed& result) : context_(context), result_(result) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef file) override {
    // Clang reserves these words of OpenCL C 2.0 in every version.
    for (const char* word : {"generic", "pipe"}) {
      clang.getPreprocessor().getIdentifierInfo(word)->revertTokenIDToIdentifier();
    }
    std::unique_ptr<clang::CodeGenerator> generator =
        clang::CreateLLVMCodeGen(clang, file, context_);
    generator_ = generator.get();
    return generator;
  }

  void EndSourceFileAction() override {
    clang::CompilerInstance& clang = getCompilerInstance();
    if (generator_ == nullptr || clang.getDiagnostics().hasErrorOccurred()) return;
    for (const llvm::GlobalValue& value : generator_->GetModule()->global_values()) {
      const clang::Decl* declaration = generator_->GetDeclForMangledName(value.getName());
      if (declaration == nullptr) continue;
      const clang::PresumedLoc at =
          clang.getSourceManager().getPresumedLoc(declaration->getLocation());
      if (at.isInvalid()) continue;
      result_.locations[value.getName()] =
          fmt::format("{}:{}:{}", at.getFilename(), at.getLine(), at.getColumn());
    }
    result_.reads_clock = clang.getPreprocessor().SawDateOrTime();
    result_.module = generator_->ReleaseModule();
  }

  llvm::LLVMContext& context_;
  Parsed& result_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> make_invocation(const compiler::BuildOptions& options,
                                                           hw::Family family,
                                                           const std::string& file_name) {
  const std::vector<std::string> arguments = clang_arguments(options, family);
  std::vector<const char*> words;
  for (const std::string& argument : arguments) words.push_back(argument.c_str());

  clang::DiagnosticOptions defaults;
  clang::TextDiagnosticBuffer complaints;
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), defaults, &complaints,
                                       false);
  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, words, diagnostics)) {
    throw compiler::OptionError(complaints.err_begin()->second);
  }

  // Paths go in as they are: among the arguments, a leading '=' or '-' would mean something.
  for (const std::string& directory : options.include_directories) {
    invocation->getHeaderSearchOpts().AddPath(directory, clang::frontend::Angled, false, true);
  }
  invocation->getFrontendOpts().Inputs = {{file_name, clang::InputKind(clang::Language::OpenCL)}};
  return invocation;
}

Parsed run_clang(std::shared_ptr<clang::CompilerInvocation> invocation,
                 const llvm::IntrusiveRefCntPtr<SourceFiles>& files, llvm::LLVMContext& context) {
  Parsed result;
  llvm::raw_string_ostream log(result.log);
  invocation->getCodeGenOpts().DiscardValueNames = context.shouldDiscardValueNames();
  LogPrinter printer(log, invocation->getDiagnosticOpts());
  clang::CompilerInstance clang(std::move(invocation));
  clang.setVirtualFileSystem(files);
  clang.createDiagnostics(&printer, false);
  clang.setVerboseOutputStream(log);
  GenerateIr action(context, result);
  if (!clang.ExecuteAction(action)) result.module.reset();
  return result;
}

}  // namespace

Parsed parse(compiler::Recipe& recipe, const compiler::BuildOptions& options, bool read_disk,
             llvm::LLVMContext& context) {
  const bool is_named = !recipe.file_name.empty() && recipe.file_name != "-";
  const std::string file_name = is_named ? recipe.file_name : "input.cl";
  const auto files = llvm::makeIntrusiveRefCnt<SourceFiles>(recipe.files, read_disk);
  files->provide(file_name, clean_source(recipe.source));
  files->provide(own_path(SourceFiles::kClangHeader), std::string(library::clang_header()));
  files->provide(own_path("prelude.h"), std::string(kPrelude));
  const auto attempt = [&](const compiler::BuildOptions& chosen) {
    return run_clang(make_invocation(chosen, recipe.family, file_name), files, context);
  };

  Parsed parsed = attempt(options);
  const auto failed_over = [&](std::string_view words) {
    return !parsed.module && parsed.log.find(words) != std::string::npos;
  };
  if (llvm::any_of(kSignsOfVersion12, failed_over)) {
    parsed = attempt(with_rules_of_version_12(options));
  }
  if (failed_over("'double")) {
    parsed.log += "note: this device has no double precision (cl_khr_fp64); use float\n";
  }
  return parsed;
}

}  // namespace r600cl::frontend
