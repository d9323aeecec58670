// Clang's diagnostics, as the build log.
#pragma once

#include <set>
#include <string_view>

#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/frontend/clang/compatibility.h"
#include "support/types.h"

namespace r600cl::frontend {

// Stops printing, but not counting, once the log is longer than anyone would read.
class LogPrinter : public clang::TextDiagnosticPrinter {
 public:
  LogPrinter(llvm::raw_ostream& log, clang::DiagnosticOptions& options, bool has_doubles)
      : TextDiagnosticPrinter(log, options_argument(options)),
        log_(log),
        has_doubles_(has_doubles) {}

  void HandleDiagnostic(clang::DiagnosticsEngine::Level level,
                        const clang::Diagnostic& diagnostic) override {
    if (level >= clang::DiagnosticsEngine::Error) hints_.insert(hint_for(diagnostic));
    if (log_.tell() < kMaxLogBytes || level >= clang::DiagnosticsEngine::Error) {
      TextDiagnosticPrinter::HandleDiagnostic(level, diagnostic);
    } else {
      // NOLINTNEXTLINE(bugprone-parent-virtual-call)
      DiagnosticConsumer::HandleDiagnostic(level, diagnostic);
    }
  }

  void print_hints() {
    for (const std::string_view hint : hints_) log_ << hint;
  }

 private:
  static constexpr size_t kMaxLogBytes = kMiB;

  // A note for an error at a name that asks for something that the device lacks.
  std::string_view hint_for(const clang::Diagnostic& error) const {
    if (!error.hasSourceManager() || error.getLocation().isInvalid()) return "";
    const char* start = error.getSourceManager().getCharacterData(error.getLocation());
    const char* end = start;
    while (llvm::isAlpha(*end) || *end == '_') ++end;
    const std::string_view name(start, end);  // without a vector's width
    if (name == "double" && !has_doubles_)
      return "note: this device has no double precision (cl_khr_fp64); use float\n";
    if (name.starts_with("atom_") || name.starts_with("atomic_")) {
      return "note: atomics take a global or local int or uint, and atomic_xchg also a float; this "
             "device has no 64-bit atomics (cl_khr_int64_base_atomics)\n";
    }
    return "";
  }

  llvm::raw_ostream& log_;
  bool has_doubles_;
  std::set<std::string_view> hints_;
};

}  // namespace r600cl::frontend
