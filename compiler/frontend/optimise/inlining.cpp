#include "compiler/frontend/optimise/inlining.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/frontend/error.h"
#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/link/modules.h"

namespace r600cl::frontend {
namespace {

// With a copy of each function for each call. A run through all of them would take hours.
constexpr u64 kMaxInstructions = 4'000'000'000;
// What is really copied into one function, which sharing keeps far lower.
constexpr u64 kMaxCopied = 4'000'000;

llvm::StringRef symbol_of(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  name.consume_front(kKernelBodyPrefix);
  return name;
}

std::string name_of(const llvm::Function& function) { return llvm::demangle(symbol_of(function)); }

void check_size(const llvm::Function& function, u64 size, u64 limit) {
  if (size <= limit) return;
  throw ProgramError(fmt::format("with its calls inlined, '{}' has more than {} instructions",
                                 name_of(function), limit),
                     symbol_of(function).str());
}

class CallTree {
 public:
  // The instructions that the function will have once its calls are inlined.
  u64 visit(llvm::Function& function) {
    const auto [entry, is_new] = sizes_.try_emplace(&function, kOpen);
    if (!is_new && entry->second == kOpen) refuse_recursion(function);
    if (!is_new) return entry->second;

    path_.push_back(&function);
    u64 size = 0;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      size += call != nullptr ? size_of(*call) : 1;
    }
    check_size(function, size, kMaxInstructions);
    path_.pop_back();
    functions.push_back(&function);
    return sizes_[&function] = size;
  }

  std::vector<llvm::Function*> functions;

 private:
  static constexpr u64 kOpen = ~u64{0};

  u64 size_of(const llvm::CallBase& call) {
    const std::string caller = symbol_of(*call.getFunction()).str();
    if (call.isInlineAsm()) throw ProgramError("inline assembly is not supported", caller);
    llvm::Function* callee = call.getCalledFunction();
    if (callee == nullptr) {
      throw ProgramError("a call here does not match the function's definition", caller);
    }
    if (!callee->isDeclaration()) return visit(*callee);
    if (callee->isIntrinsic() || find_intrinsic(callee->getName())) return 1;
    throw ProgramError(fmt::format("function '{}' is called but never defined", name_of(*callee)),
                       callee->getName().str());
  }

  [[noreturn]] void refuse_recursion(const llvm::Function& function) const {
    std::string cycle;
    for (const llvm::Function* step : llvm::make_range(llvm::find(path_, &function), path_.end())) {
      cycle += fmt::format("'{}' calls ", name_of(*step));
    }
    throw ProgramError(
        fmt::format("recursion is not allowed in OpenCL C: {}'{}'", cycle, name_of(function)),
        symbol_of(function).str());
  }

  llvm::DenseMap<llvm::Function*, u64> sizes_;
  std::vector<llvm::Function*> path_;
};

}  // namespace

std::vector<llvm::Function*> reachable_functions(llvm::Function& kernel) {
  CallTree tree;
  tree.visit(kernel);
  return std::move(tree.functions);
}

std::vector<llvm::CallBase*> inline_call(llvm::CallBase& call) {
  const llvm::Function& callee = *call.getCalledFunction();
  llvm::InlineFunctionInfo info;
  const llvm::InlineResult result = llvm::InlineFunction(call, info);
  if (!result.isSuccess()) {
    throw ProgramError(
        fmt::format("'{}' cannot be inlined: {}", name_of(callee), result.getFailureReason()));
  }
  return {info.InlinedCallSites.begin(), info.InlinedCallSites.end()};
}

// The last call goes first: inlining splits a block and moves all that follows the call.
void inline_calls(std::vector<llvm::CallBase*> calls, Substitute substitute) {
  for (u64 copied = 0; !calls.empty();) {
    llvm::CallBase& call = *calls.back();
    calls.pop_back();
    if (call.getCalledFunction()->isDeclaration() || (substitute && substitute(call))) continue;
    copied += call.getCalledFunction()->getInstructionCount();
    check_size(*call.getFunction(), copied, kMaxCopied);
    llvm::append_range(calls, inline_call(call));
  }
}

void inline_all(llvm::Function& function, Substitute substitute) {
  std::vector<llvm::CallBase*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) calls.push_back(call);
  }
  inline_calls(std::move(calls), substitute);
}

}  // namespace r600cl::frontend
