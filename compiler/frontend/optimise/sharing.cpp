#include "compiler/frontend/optimise/sharing.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/frontend/intrinsics.h"
#include "compiler/frontend/optimise/flattening.h"
#include "compiler/frontend/optimise/inlining.h"
#include "compiler/frontend/optimise/stages.h"

namespace r600cl::frontend {
namespace {

// Sizes are in operations on dwords. A call takes about as long as this many.
constexpr u64 kCallSize = 150;
// A smaller function would spend too much of its time on being called.
constexpr u64 kMinSize = 500;
// Sharing must spare this much code, which is about a second of building.
constexpr u64 kMinSaving = 10'000;
// A kernel of this size has many functions that each spare less, and together most of it.
constexpr u64 kHugeKernel = 60'000;
constexpr u64 kMinSavingInHugeKernel = 2'000;
// A block becomes a test, a jump and copies.
constexpr u64 kBlockSize = 3;
// The values that a subroutine takes from private memory.
constexpr u64 kMaxDwords = 160;

u64 dwords_of(llvm::Type* type, const llvm::DataLayout& layout) {
  return type->isSized() ? divide_up(layout.getTypeStoreSize(type).getFixedValue(), 4) : 0;
}

// `size_of_call` is asked about the functions that have a body.
u64 size_of(llvm::Function& function, llvm::function_ref<u64(llvm::Function&)> size_of_call) {
  u64 size = function.size() * kBlockSize;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (llvm::Function* callee = subroutine_called_by(instruction)) {
      size += size_of_call(*callee);
    } else if (!llvm::isa<llvm::GetElementPtrInst, llvm::InsertElementInst>(instruction)) {
      size += dwords_of(instruction.getType(), function.getDataLayout());
    }
  }
  return size;
}

// `functions` are a kernel's reachable_functions().
u64 min_saving_in(llvm::ArrayRef<llvm::Function*> functions) {
  llvm::DenseMap<llvm::Function*, u64> inlined;
  for (llvm::Function* function : functions) {
    const u64 size =
        size_of(*function, [&](llvm::Function& callee) { return inlined.at(&callee); });
    inlined[function] = size;
  }
  return inlined.at(functions.back()) > kHugeKernel ? kMinSavingInHugeKernel : kMinSaving;
}

bool has_plain_signature(const llvm::Function& function) {
  const auto is_number = [](const llvm::Type* type) {
    return type->isIntOrIntVectorTy() || type->isFPOrFPVectorTy();
  };
  const llvm::Type* result = function.getReturnType();
  return (result->isVoidTy() || is_number(result)) && !function.isVarArg() &&
         llvm::all_of(function.getFunctionType()->params(), [&](const llvm::Type* type) {
           return is_number(type) || type->isPointerTy();
         });
}

llvm::Function* new_function(llvm::FunctionType* type, llvm::Function& original) {
  llvm::Function* function = llvm::Function::Create(
      type, llvm::Function::InternalLinkage, original.getName() + ".shared", original.getParent());
  llvm::BasicBlock::Create(original.getContext(), "", function);
  return function;
}

// A function that only calls `original`, with one parameter for all that are the same pointer.
llvm::Function* wrap(llvm::Function& original, const Aliases& aliases) {
  llvm::Function* wrapper = new_function(original.getFunctionType(), original);
  llvm::IRBuilder<> builder(&wrapper->getEntryBlock());
  std::vector<llvm::Value*> arguments;
  for (const u32 parameter : aliases) arguments.push_back(wrapper->getArg(parameter));
  llvm::CallInst* call = builder.CreateCall(&original, arguments);
  call->setCallingConv(original.getCallingConv());
  builder.CreateRet(call->getType()->isVoidTy() ? nullptr : call);
  return wrapper;
}

// An array of dwords at the function's entry, aligned for any type.
llvm::Value* new_variable(llvm::IRBuilder<>& builder, u64 dwords) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  llvm::AllocaInst* variable =
      llvm::IRBuilder<>(&entry, entry.begin())
          .CreateAlloca(llvm::ArrayType::get(builder.getInt32Ty(), dwords));
  variable->setAlignment(llvm::Align(128));
  return variable;
}

llvm::Value* address_of(llvm::IRBuilder<>& builder, llvm::Value* pointer, u32 dword) {
  return builder.CreateConstInBoundsGEP1_32(builder.getInt32Ty(), pointer, dword);
}

// Its parameters are the original's, with its footprint's dwords in each private pointer's place.
// It returns the dwords that are written, and then those of the original's result.
llvm::Function* pass_by_value(llvm::Function& original, const Footprints& footprints) {
  llvm::IRBuilder<> builder(original.getContext());
  llvm::Type* dword_type = builder.getInt32Ty();
  const u64 returned = dwords_of(original.getReturnType(), original.getDataLayout());
  std::vector<llvm::Type*> types;
  u64 results = returned;
  for (const llvm::Argument& parameter : original.args()) {
    if (!footprints.contains(parameter.getArgNo())) {
      types.push_back(parameter.getType());
      continue;
    }
    for (const auto& [_, is_written] : footprints.at(parameter.getArgNo())) {
      types.push_back(dword_type);
      results += is_written ? 1 : 0;
    }
  }
  if (results == 0 || types.size() > kMaxDwords) return nullptr;

  auto* result_type = llvm::FixedVectorType::get(dword_type, results);
  llvm::Function* function =
      new_function(llvm::FunctionType::get(result_type, types, false), original);
  function->setOnlyReadsMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setCannotDuplicate();  // unrolling would take a call for one instruction
  builder.SetInsertPoint(&function->getEntryBlock());

  std::vector<llvm::Value*> arguments;
  std::vector<llvm::Value*> outputs;
  llvm::Argument* next = function->arg_begin();
  for (u32 i = 0; i < original.arg_size(); ++i) {
    if (!footprints.contains(i)) {
      arguments.push_back(next++);
      continue;
    }
    const Footprint& footprint = footprints.at(i);
    llvm::Value* copy = arguments.emplace_back(
        new_variable(builder, footprint.empty() ? 1 : footprint.rbegin()->first + 1));
    for (const auto& [dword, is_written] : footprint) {
      llvm::Value* address = address_of(builder, copy, dword);
      builder.CreateStore(next++, address);
      if (is_written) outputs.push_back(address);
    }
  }
  llvm::CallInst* call = builder.CreateCall(&original, arguments);
  if (returned != 0) {
    llvm::Value* variable = new_variable(builder, returned);
    builder.CreateStore(call, variable);
    for (u32 i = 0; i < returned; ++i) outputs.push_back(address_of(builder, variable, i));
  }
  llvm::Value* result = llvm::PoisonValue::get(result_type);
  for (const auto& [i, address] : llvm::enumerate(outputs))
    result = builder.CreateInsertElement(result, builder.CreateLoad(dword_type, address), i);
  builder.CreateRet(result);
  inline_call(*call);
  return function;
}

// The caller's side of pass_by_value.
void call_by_value(llvm::CallBase& call, llvm::Function& subroutine, const Footprints& footprints) {
  llvm::IRBuilder<> builder(&call);
  std::vector<llvm::Value*> arguments;
  std::vector<llvm::Value*> outputs;
  for (const auto& [i, argument] : llvm::enumerate(call.args())) {
    if (!footprints.contains(i)) {
      arguments.push_back(argument);
      continue;
    }
    llvm::getOrEnforceKnownAlignment(argument, llvm::Align(4), call.getDataLayout());
    for (const auto& [dword, is_written] : footprints.at(i)) {
      llvm::Value* address = address_of(builder, argument, dword);
      arguments.push_back(builder.CreateLoad(builder.getInt32Ty(), address));
      if (is_written) outputs.push_back(address);
    }
  }
  for (auto [argument, parameter] : llvm::zip(arguments, subroutine.args())) {
    if (parameter.use_empty()) argument = llvm::PoisonValue::get(parameter.getType());
  }
  llvm::Value* results = builder.CreateCall(&subroutine, arguments);

  const u64 returned = dwords_of(call.getType(), call.getDataLayout());
  llvm::Value* variable = returned != 0 ? new_variable(builder, returned) : nullptr;
  for (u32 i = 0; i < returned; ++i) outputs.push_back(address_of(builder, variable, i));
  for (const auto& [i, address] : llvm::enumerate(outputs))
    builder.CreateStore(builder.CreateExtractElement(results, i), address);
  if (returned != 0) call.replaceAllUsesWith(builder.CreateLoad(call.getType(), variable));
  call.eraseFromParent();
}

// A loop of one block with a call in it, as in a key derivation, is where a kernel spends its time.
bool is_in_tight_loop(const llvm::CallBase* call) {
  return llvm::is_contained(llvm::successors(call->getParent()), call->getParent());
}

}  // namespace

Subroutines::Subroutines(const Kernel& kernel, std::function<void(llvm::Function&)> optimize)
    : kernel_(kernel), optimize_(std::move(optimize)) {
  const std::vector<llvm::Function*> functions = reachable_functions(*kernel.function);
  min_saving_ = min_saving_in(functions);
  llvm::DenseMap<llvm::Function*, u64> copies{{kernel.function, 1}};
  for (llvm::Function* function : llvm::reverse(functions)) {
    const u64 own = copies[function];
    for (const llvm::Instruction& instruction : llvm::instructions(*function)) {
      if (llvm::Function* callee = subroutine_called_by(instruction)) copies[callee] += own;
    }
  }
  llvm::DenseMap<llvm::Function*, u64> sizes;
  for (llvm::Function* function : functions) {
    const u64 size = size_of(*function, [&](llvm::Function& callee) { return sizes.at(&callee); });
    const bool is_candidate =
        is_worth_sharing(size, copies[function]) && has_plain_signature(*function);
    if (is_candidate) candidates_.insert(function);
    sizes[function] = is_candidate ? kCallSize : size;
  }
}

bool Subroutines::is_worth_sharing(u64 size, u64 copies) const {
  return size >= kMinSize && copies > 1 && (copies - 1) * size >= min_saving_;
}

void Subroutines::inline_or_share(llvm::Function& function) {
  inline_all(function, [&](llvm::CallBase& call) { return share(call); });
}

bool Subroutines::share(llvm::CallBase& call) {
  llvm::Function* callee = call.getCalledFunction();
  if (!candidates_.contains(callee)) return false;
  const Aliases aliases = find_aliases(call);
  const auto [entry, is_new] = made_.try_emplace({callee, aliases});
  std::optional<Subroutine>& subroutine = entry->second;
  if (is_new) subroutine = make_subroutine(*callee, aliases);
  if (!subroutine || !are_separate(subroutine->footprints, call)) return false;
  call_by_value(call, *subroutine->function, subroutine->footprints);
  return true;
}

std::optional<Subroutines::Subroutine> Subroutines::make_subroutine(llvm::Function& original,
                                                                    const Aliases& aliases) {
  llvm::Function& whole = *wrap(original, aliases);
  inline_or_share(whole);
  std::optional<Footprints> footprints = find_footprints(whole, Offsets::Constant);
  if (!footprints) {
    optimize_(whole);  // unrolling may make its offsets constant
    footprints = find_footprints(whole, Offsets::Bounded);
  }
  llvm::Function* function = footprints ? pass_by_value(whole, *footprints) : nullptr;
  whole.eraseFromParent();
  if (!footprints || function == nullptr) return std::nullopt;
  optimize_(*function);
  return Subroutine{function, *std::move(footprints)};
}

std::vector<llvm::Function*> Subroutines::in_use() const {
  std::vector<llvm::Function*> functions = reachable_functions(*kernel_.function);
  functions.pop_back();
  return functions;
}

std::vector<llvm::CallBase*> Subroutines::calls_to_inline(llvm::Function& subroutine) const {
  const std::vector<llvm::Function*> callers = reachable_functions(*kernel_.function);
  std::vector<llvm::CallBase*> calls;
  for (llvm::Function* caller : callers) {
    for (llvm::Instruction& instruction : llvm::instructions(*caller)) {
      if (subroutine_called_by(instruction) == &subroutine)
        calls.push_back(llvm::cast<llvm::CallBase>(&instruction));
    }
  }
  const u64 size = size_of(subroutine, [](llvm::Function&) { return kCallSize; });
  const bool inlines_loops = !is_worth_sharing(size, llvm::count_if(calls, is_in_tight_loop));
  const auto excluded = blocks_before_synchronization(*kernel_.function);
  const auto shared = std::ranges::stable_partition(calls, [&](llvm::CallBase* call) {
    return excluded.contains(call->getParent()) || (inlines_loops && is_in_tight_loop(call));
  });
  if (is_worth_sharing(size, shared.size())) calls.erase(shared.begin(), shared.end());
  return calls;
}

bool Subroutines::inline_exceptions() {
  const std::vector<llvm::Function*> functions = reachable_functions(*kernel_.function);
  min_saving_ = min_saving_in(functions);
  bool has_inlined = false;
  for (llvm::Function* subroutine : llvm::reverse(llvm::drop_end(functions))) {
    const std::vector<llvm::CallBase*> calls = calls_to_inline(*subroutine);
    for (llvm::CallBase* call : llvm::reverse(calls)) inline_call(*call);
    has_inlined |= !calls.empty();
  }
  return has_inlined;
}

}  // namespace r600cl::frontend
