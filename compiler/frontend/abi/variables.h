// Gives __local and __constant variables their addresses.
#pragma once

#include "compiler/frontend/kernel.h"
#include "support/types.h"

namespace r600cl::frontend {

// Before optimising: aligns variables so that their accesses can be wide, and makes null
// zero in every address space.
void prepare_variables(llvm::Module& module);

// In `for (p = last; p >= first; p -= step)` the pointer passes below `first`, which may be address
// 0 or near it. No address has its top bit set, so a signed comparison is as good and ends the
// loop.
void order_pointers_with_sign(llvm::Function& kernel);

// Each kernel's own __local variables go from address 0. An argument's address is a parameter.
// In a kernel that could tell address 0 from null, pointers are a constant above their addresses.
void place_local_variables(Kernel& kernel, const hw::Chip& chip);

// The program's __constant variables, as one block that the runtime puts in the slab. So a pointer
// to a table is like a pointer to an argument, and either may be chosen at run time.
class Constants {
 public:
  // Adds what the kernel uses, and has it find them from LaunchHeader::constants_base.
  void place(Kernel& kernel);

  std::vector<u8> take_bytes();

 private:
  u32 offset_of(llvm::GlobalVariable& variable);
  void write(llvm::Constant& value, u64 offset, const llvm::GlobalVariable& owner);
  llvm::APInt address_in(llvm::Constant& pointer, const llvm::GlobalVariable& owner);

  std::vector<u8> bytes_;
  llvm::DenseMap<llvm::GlobalVariable*, u32> offsets_;
  bool holds_pointers_ = false;
};

}  // namespace r600cl::frontend
