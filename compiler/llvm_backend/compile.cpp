#include "compiler/llvm_backend/compile.h"

#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Object/ObjectFile.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/abi/abi.h"
#include "compiler/abi/worst_case.h"
#include "compiler/frontend/compatibility.h"
#include "compiler/frontend/error.h"
#include "compiler/llvm_backend/adapt.h"
#include "compiler/llvm_backend/retarget.h"
#include "hardware/isa/stack.h"
#include "hardware/pm4/registers.h"
#include "hardware/timing.h"

namespace r600cl::llvm_backend {
namespace {

using frontend::ProgramError;

constexpr u32 kIdGprs = 2;  // R0 and R1

std::unique_ptr<llvm::TargetMachine> make_machine(const hw::Chip& chip) {
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  // It would move private arrays to the local addresses that the front end has given out.
  llvm::cl::getRegisteredOptions()["disable-promote-alloca-to-lds"]->addOccurrence(0, "", "true");
  const auto triple = frontend::triple_argument(llvm::Triple("r600--"));
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw ProgramError(problem);
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, chip.llvm_cpu, "", {}, std::nullopt));
}

llvm::SmallString<0> emit_object(llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream out(object);
  llvm::legacy::PassManager passes;
  machine.addPassesToEmitFile(passes, out, nullptr, llvm::CodeGenFileType::ObjectFile);

  std::string errors;
  module.getContext().setDiagnosticHandlerCallBack(
      [](const llvm::DiagnosticInfo* diagnostic, void* text) {
        if (diagnostic->getSeverity() != llvm::DS_Error) return;
        llvm::raw_string_ostream stream(*static_cast<std::string*>(text));
        llvm::DiagnosticPrinterRawOStream printer(stream);
        diagnostic->print(printer);
      },
      &errors);
  passes.run(module);
  module.getContext().setDiagnosticHandler(std::make_unique<llvm::DiagnosticHandler>());
  if (!errors.empty()) throw ProgramError("LLVM's back end: " + errors);
  return object;
}

std::vector<u32> section(llvm::StringRef object, llvm::StringRef name) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile({object, ""}));
  for (const llvm::object::SectionRef& candidate : file->sections()) {
    if (llvm::cantFail(candidate.getName()) != name) continue;
    const llvm::StringRef bytes = llvm::cantFail(candidate.getContents());
    std::vector<u32> words(bytes.size() / sizeof(u32));
    std::memcpy(words.data(), bytes.data(), words.size() * sizeof(u32));
    return words;
  }
  throw std::logic_error("LLVM's back end made no section " + name.str());
}

// LLVM keeps private arrays in registers, a dword in each, but counts only those that it names.
u32 gprs_for_arrays(const llvm::Function& kernel) {
  constexpr u32 kReservedByLlvm = 2;
  u64 dwords = 0;
  for (const llvm::Instruction& instruction : kernel.getEntryBlock()) {
    if (const auto* array = llvm::dyn_cast<llvm::AllocaInst>(&instruction)) {
      const u64 bytes = *array->getAllocationSize(kernel.getDataLayout());
      dwords = llvm::alignTo(4 * dwords, array->getAlign()) / 4 + divide_up<u64>(bytes, 4);
    }
  }
  if (dwords == 0) return 0;
  if (kIdGprs + kReservedByLlvm + dwords > hw::kFirstClauseTemporary) {
    throw ProgramError("LLVM's back end has no room for this much private memory");
  }
  return kIdGprs + kReservedByLlvm + dwords;
}

compiler::StaticCounts count(const hw::Program& program) {
  compiler::StaticCounts counts{.control_flow = static_cast<u32>(program.cf.size())};
  for (const hw::CfInstruction& instruction : program.cf) {
    if (const auto* clause = std::get_if<hw::FetchClause>(&instruction)) {
      counts.fetch_clauses += 1;
      counts.fetches += clause->fetches.size();
    } else if (const auto* alu = std::get_if<hw::AluClause>(&instruction)) {
      counts.alu_groups += alu->groups.size();
      for (const hw::AluGroup& group : alu->groups) {
        counts.alu_slots +=
            llvm::count_if(group.slots, [](const auto& slot) { return slot.has_value(); });
      }
    }
  }
  return counts;
}

u32 largest_group(const hw::Chip& chip, const compiler::Variant& variant) {
  for (u32 items = compiler::kMaxWorkGroupSize; items > 0; items -= chip.budget_lanes()) {
    const hw::WorkGroupFootprint group{
        .work_items = items, .gprs = variant.gprs, .stack_entries = variant.stack_size};
    if (hw::occupancy(chip, group) > 0) return items;
  }
  throw ProgramError("LLVM's code needs more registers or stack than the device has");
}

}  // namespace

compiler::Variant compile(llvm::Function& kernel, const hw::Chip& chip) {
  const std::unique_ptr<llvm::TargetMachine> machine = make_machine(chip);
  llvm::Module module("", kernel.getContext());
  module.setTargetTriple(frontend::triple_argument(machine->getTargetTriple()));
  module.setDataLayout(machine->createDataLayout());
  adapt(retarget(kernel, module));
  const u32 array_gprs = gprs_for_arrays(kernel);
  const llvm::SmallString<0> object = emit_object(module, *machine);

  // The configuration is pairs of a register and its value, and SQ_PGM_RESOURCES comes first.
  const u32 declared_gprs =
      hw::pm4::sq_pgm_resources_ls::kGprs.get(section(object, ".AMDGPU.config").at(1));
  compiler::Variant variant{.code = section(object, ".text"),
                            .gprs = std::max({kIdGprs, declared_gprs, array_gprs})};
  const auto decoded = hw::decode_program(variant.code, hw::isa_of(chip));
  const auto* program = std::get_if<hw::Program>(&decoded);
  if (program == nullptr) throw ProgramError("LLVM's back end made code that does not decode");

  // LLVM's own figure is too small on CEDAR and CAYMAN.
  variant.stack_size = hw::safe_stack_size(chip, *program);
  variant.max_work_group_size = largest_group(chip, variant);
  variant.counts = count(*program);
  // Nothing is known of its loops, and it cannot be preempted, so a long one is not guarded
  // against.
  variant.time = compiler::worst_case_costs(variant.code, chip);
  for (compiler::TimeBound::Loop& loop : variant.time.loops) loop.max_trips = 1;
  return variant;
}

}  // namespace r600cl::llvm_backend
