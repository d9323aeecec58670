#include "compiler/frontend/optimise/optimizer.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BasicAliasAnalysis.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Transforms/InstCombine/InstCombine.h>

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/optimise/cost_model.h"
#include "compiler/frontend/optimise/narrowing.h"
#include "compiler/frontend/optimise/odd_widths.h"
#include "compiler/frontend/optimise/pipelines.h"

namespace r600cl::frontend {
namespace {

// The time that these two take grows with the square or cube of a function's blocks. Real kernels
// have up to some hundreds; a far larger one does better without them than with no code at all.
constexpr size_t kManyBlocks = 1000;
bool is_slow_on_many_blocks(llvm::StringRef pass) {
  return pass == "LICMPass" || pass == "GVNPass";
}

// Likewise the loop passes, with the depth of a nest and with the values that a loop carries. Such
// a nest is flattened anyway, and so many values do not fit the registers.
bool is_huge(const llvm::Loop* loop) {
  constexpr unsigned kManyLevels = 32;
  constexpr unsigned kManyValues = 512;
  return loop->getLoopDepth() > kManyLevels ||
         llvm::hasNItemsOrMore(loop->getHeader()->phis(), kManyValues + 1);
}
bool is_slow_on_huge_loops(llvm::StringRef pass) {
  return pass.contains("Loop") || pass == "LCSSAPass" || is_slow_on_many_blocks(pass);
}

// Address spaces do not overlap, and nothing writes the constant ones.
struct AddressSpaces : llvm::AnalysisInfoMixin<AddressSpaces> {
  struct Result : llvm::AAResultBase {
    Result() = default;

    static unsigned space_of(const llvm::MemoryLocation& location) {
      return location.Ptr->getType()->getPointerAddressSpace();
    }

    // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): LLVM overrides by shadowing
    llvm::AliasResult alias(const llvm::MemoryLocation& a, const llvm::MemoryLocation& b,
                            llvm::AAQueryInfo&, const llvm::Instruction*) {
      return space_of(a) == space_of(b) ? llvm::AliasResult::MayAlias : llvm::AliasResult::NoAlias;
    }

    llvm::ModRefInfo getModRefInfoMask(const llvm::MemoryLocation& location, llvm::AAQueryInfo&,
                                       bool) {
      const bool is_constant =
          space_of(location) == kConstantSpace || space_of(location) == kParameterSpace;
      return is_constant ? llvm::ModRefInfo::NoModRef : llvm::ModRefInfo::ModRef;
    }
    // NOLINTEND(bugprone-derived-method-shadowing-base-method)

    bool invalidate(llvm::Function&, const llvm::PreservedAnalyses&,
                    llvm::FunctionAnalysisManager::Invalidator&) {
      return false;
    }
  };

  Result run(llvm::Function&, llvm::FunctionAnalysisManager&) { return Result(); }

  static inline llvm::AnalysisKey Key;
};

// A pass of a function that leaves the blocks as they are, and returns whether it changed anything.
template <bool (*Change)(llvm::Function&)>
struct InstructionPass : llvm::PassInfoMixin<InstructionPass<Change>> {
  llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager&) {
    return Change(function) ? llvm::PreservedAnalyses::allInSet<llvm::CFGAnalyses>()
                            : llvm::PreservedAnalyses::all();
  }
};

bool add_own_pass(llvm::StringRef name, llvm::FunctionPassManager& passes,
                  llvm::ArrayRef<llvm::PassBuilder::PipelineElement>) {
  if (name != "combine") return false;
  passes.addPass(InstructionPass<hide_extensions>());
  passes.addPass(llvm::InstCombinePass());
  passes.addPass(InstructionPass<reveal_extensions>());
  return true;
}

}  // namespace

struct Optimizer::State {
  bool has_many_blocks = false;
  bool has_huge_loop = false;
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::PassBuilder builder{nullptr, {}, std::nullopt, &callbacks};
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager call_graphs;
  llvm::ModuleAnalysisManager modules;
};

Optimizer::Optimizer() : state_(std::make_unique<State>()) {
  auto& [has_many_blocks, has_huge_loop, callbacks, builder, loops, functions, call_graphs,
         modules] = *state_;
  callbacks.registerShouldRunOptionalPassCallback([this](llvm::StringRef pass, const llvm::Any&) {
    return !(state_->has_many_blocks && is_slow_on_many_blocks(pass)) &&
           !(state_->has_huge_loop && is_slow_on_huge_loops(pass));
  });
  functions.registerPass(cost_model);
  functions.registerPass([] { return AddressSpaces(); });
  functions.registerPass([] {
    llvm::AAManager aliasing;
    aliasing.registerFunctionAnalysis<AddressSpaces>();
    aliasing.registerFunctionAnalysis<llvm::BasicAA>();
    return aliasing;
  });
  builder.registerPipelineParsingCallback(add_own_pass);
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, call_graphs, modules);
}

Optimizer::~Optimizer() = default;

void Optimizer::run(Pipeline pipeline, llvm::Function& function) {
  llvm::FunctionPassManager passes;
  if (llvm::Error error = state_->builder.parsePassPipeline(passes, passes_of(pipeline))) {
    throw std::logic_error(llvm::toString(std::move(error)));
  }
  expand_casts_of_odd_widths(function);
  state_->has_many_blocks = function.size() > kManyBlocks;
  const llvm::LoopInfo& loops = state_->functions.getResult<llvm::LoopAnalysis>(function);
  state_->has_huge_loop = llvm::any_of(loops.getLoopsInPreorder(), is_huge);
  passes.run(function, state_->functions);
  state_->functions.clear();
}

}  // namespace r600cl::frontend
