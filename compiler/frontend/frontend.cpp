#include "compiler/frontend/frontend.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Verifier.h>

#include "compiler/frontend/abi/arguments.h"
#include "compiler/frontend/abi/images.h"
#include "compiler/frontend/abi/parameters.h"
#include "compiler/frontend/abi/printf.h"
#include "compiler/frontend/abi/variables.h"
#include "compiler/frontend/builtins/empty_asm.h"
#include "compiler/frontend/builtins/replacements.h"
#include "compiler/frontend/check/instrument.h"
#include "compiler/frontend/check/variables.h"
#include "compiler/frontend/clang/parse.h"
#include "compiler/frontend/error.h"
#include "compiler/frontend/legalise.h"
#include "compiler/frontend/link/modules.h"
#include "compiler/frontend/optimise/exit_tests.h"
#include "compiler/frontend/optimise/flattening.h"
#include "compiler/frontend/optimise/folding.h"
#include "compiler/frontend/optimise/inlining.h"
#include "compiler/frontend/optimise/locks.h"
#include "compiler/frontend/optimise/narrowing.h"
#include "compiler/frontend/optimise/preparation.h"
#include "compiler/frontend/optimise/sharing.h"
#include "compiler/frontend/source_lines.h"

namespace r600cl::frontend {
namespace {

// Unrolling an outer loop can fix the trip count of an inner one, and so on.
constexpr int kMaxUnrollRounds = 3;

size_t count_loops(const llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(function, back_edges);
  return back_edges.size();
}

bool is_irreducible(llvm::Function& function) {
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  const llvm::LoopInfo loops{llvm::DominatorTree(function)};
  return llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops);
}

// Takes one program's kernels through the passes.
class Lowering {
 public:
  Lowering(llvm::Module& module, const Library& library, Optimizer& optimizer, const hw::Chip& chip,
           bool checks, const Dump& dump)
      : importer_(library, module),
        optimizer_(optimizer),
        chip_(chip),
        checks_(checks),
        optimize_(!checks && wants_optimizing(module)),
        dump_(dump) {
    prepare_variables(module);
    adopt_declared_printf(module);
    lower_empty_asm(module);
    for (llvm::Function& function : module) {
      if (!function.isDeclaration()) untouched_.insert(&function);
    }
    round_correctly(module, importer_);
    importer_.resolve_declarations();
  }

  Kernel lower(llvm::Function& original) {
    prepare_functions(original);
    Kernel kernel = lower_arguments(original);
    if (checks_) add_checks(kernel, importer_, optimizer_);
    Subroutines subroutines(kernel, [&](llvm::Function& subroutine) {
      Kernel part{&subroutine, kernel.info};
      run(Pipeline::Promote, part);
      if (optimize_) simplify(part);
    });
    subroutines.inline_or_share(*kernel.function);
    distrust_restrict(kernel);
    run(Pipeline::Promote, kernel);
    if (fence_busy_waits(kernel)) distrust_restrict(kernel);
    lower_printf(kernel);
    llvm::Function& function = *kernel.function;
    resolve_handles(kernel);
    list("inlining", kernel);

    if (optimize_) simplify(kernel);
    if (subroutines.inline_exceptions() && optimize_) simplify(kernel);
    lower_parameter_pointers(function);
    for (llvm::Function* subroutine : subroutines.in_use()) tidy({subroutine, kernel.info});
    tidy(kernel);
    flatten(function, subroutines.in_use());

    find_written_arguments(kernel);
    order_pointers_with_sign(function);
    place_local_variables(kernel, chip_);
    constants_.place(kernel);
    run(Pipeline::Structure, kernel);
    if (is_irreducible(function)) run(Pipeline::MakeReducible, kernel);
    assign_samplers(kernel);
    legalise(kernel, chip_);
    list("the front end", kernel);
    verify(function);
    return kernel;
  }

  std::vector<u8> take_constants() { return constants_.take_bytes(); }

 private:
  void prepare_functions(llvm::Function& kernel) {
    for (llvm::Function* function : reachable_functions(kernel)) {
      if (!untouched_.erase(function)) continue;
      prepare_function(*function);
      if (checks_) {
        keep_variable_names(*function);
      } else if (function != &kernel) {
        optimizer_.run(Pipeline::Promote, *function);
      }
    }
  }

  void simplify(Kernel& kernel) {
    run(Pipeline::Simplify, kernel);
    bound_nested_unrolling(*kernel.function);
    size_t loops = count_loops(*kernel.function);
    for (int round = 0; round < kMaxUnrollRounds && loops > 0; ++round) {
      run(Pipeline::Unroll, kernel);
      if (std::exchange(loops, count_loops(*kernel.function)) == loops) break;
    }
    expand_correctly_rounded(narrow_doubles(*kernel.function), importer_);
    run(Pipeline::Eliminate, kernel);
    widen_exit_tests(*kernel.function);
    list("optimising", kernel);
  }

  void tidy(Kernel kernel) {
    replace_all(kernel);
    if (optimize_) run(Pipeline::Tidy, kernel);
    replace_all(kernel);
  }

  void replace_all(Kernel& kernel) {
    while (replace_missing_operations(*kernel.function, chip_, importer_))
      run(Pipeline::Promote, kernel);
  }

  void run(Pipeline pipeline, Kernel& kernel) {
    fold_intrinsics(kernel, chip_);
    optimizer_.run(pipeline, *kernel.function);
  }

  void list(std::string_view step, const Kernel& kernel) const {
    if (!dump_) return;
    std::string text = fmt::format("; {}, after {}\n", kernel.info.name, step);
    llvm::raw_string_ostream(text) << *kernel.function << '\n';
    dump_(text);
  }

  static void verify(const llvm::Function& function) {
    std::string problem = "the front end made invalid IR: ";
    llvm::raw_string_ostream out(problem);
    if (llvm::verifyFunction(function, &out)) throw std::logic_error(problem);
  }

  Importer importer_;
  Optimizer& optimizer_;
  const hw::Chip& chip_;
  bool checks_;
  bool optimize_;
  const Dump& dump_;
  llvm::SmallPtrSet<llvm::Function*, 16> untouched_;  // the program's, still as Clang made them
  Constants constants_;
};

Parsed parse_or_link(compiler::Recipe& recipe, bool read_disk, llvm::LLVMContext& context) {
  if (recipe.modules.empty()) {
    return parse(recipe, compiler::parse_options(recipe.options), read_disk, context);
  }
  try {
    return {.module = link(recipe.modules, context)};
  } catch (const ProgramError& error) {
    return {.log = fmt::format("error: {}\n", error.what())};
  }
}

void keep_only_kernels(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!is_kernel(function)) function.deleteBody();
  }
  for (llvm::GlobalVariable& variable : module.globals()) variable.setInitializer(nullptr);
  for (llvm::GlobalObject& object : llvm::make_early_inc_range(module.global_objects())) {
    object.removeDeadConstantUsers();
    if (object.isDeclaration() && object.use_empty()) object.eraseFromParent();
  }
}

}  // namespace

void Translation::report(std::string_view symbol, std::string_view message) {
  const std::string location = locations.lookup(symbol);
  log += fmt::format("{}{}error: {}\n", location, location.empty() ? "" : ": ", message);
}

Translation Frontend::translate(compiler::Recipe& recipe, bool read_disk, const Dump& dump) {
  const bool is_annotated = recipe.annotation != compiler::Annotation::None;
  context_.setDiscardValueNames(!dump && !is_annotated);
  Parsed parsed = parse_or_link(recipe, read_disk, context_);
  Translation result{.log = std::move(parsed.log),
                     .reads_clock = parsed.reads_clock,
                     .locations = std::move(parsed.locations)};
  if (!parsed.module) return result;

  const bool is_executable = recipe.type == compiler::BinaryType::Executable;
  if (is_executable) internalize(*parsed.module);
  result.bitcode = bitcode_of(*parsed.module, is_executable);
  if (is_annotated && !parsed.module->debug_compile_units().empty()) {
    result.annotated_bitcode = whole_bitcode_of(*parsed.module);
    result.sources = index_source_files(*parsed.module);
  }
  if (!is_executable) {
    result.module = std::move(parsed.module);
    return result;
  }

  std::vector<llvm::Function*> kernels;
  for (llvm::Function& function : *parsed.module) {
    if (is_kernel(function)) kernels.push_back(&function);
  }
  Lowering lowering(*parsed.module, library_, optimizer_, hw::chip_of(recipe.family),
                    recipe.annotation == compiler::Annotation::Checks, dump);
  for (llvm::Function* kernel : kernels) {
    const std::string name = kernel->getName().str();
    try {
      result.kernels.push_back(lowering.lower(*kernel));
    } catch (const ProgramError& error) {
      result.report(result.locations.contains(error.symbol()) ? error.symbol() : name,
                    error.what());
      return result;
    }
  }
  result.constants = lowering.take_constants();
  keep_only_kernels(*parsed.module);
  result.module = std::move(parsed.module);
  return result;
}

}  // namespace r600cl::frontend
