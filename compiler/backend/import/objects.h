// Which buffers or private variables each pointer may point into.
#pragma once

#include <vector>

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/IR/Function.h>
#include <llvm/IR/Instructions.h>

#include "compiler/backend/ir/function.h"
#include "compiler/library/interface.h"
#include "support/types.h"

namespace r600cl::backend {

// Pointers that are computed from one another form a class, and each class is one object.
class Objects {
 public:
  // Gives the function its private arrays. Throws Unsupported if they are too large.
  Objects(const llvm::Function& kernel, ir::Function& function);

  // For ir::Access::object.
  u32 object_of(const llvm::Value* pointer) const;
  u32 address_of(const llvm::AllocaInst& variable) const { return addresses_.lookup(&variable); }

 private:
  void join_pointers(const llvm::Function& kernel);
  void number_buffers(const llvm::Function& kernel);
  void lay_out_private(const llvm::Function& kernel, ir::Function& function);

  llvm::EquivalenceClasses<const llvm::Value*> classes_;
  std::vector<const llvm::Value*> untraced_;         // global pointers of unknown origin
  llvm::DenseMap<const llvm::Value*, u32> objects_;  // by class leader
  llvm::DenseMap<const llvm::Value*, u32> addresses_;
};

// A launch stores either whole dwords to an image or only narrower texels. So the second kind can
// go to an object of its own, which leaves the first on the fast path. Empty for any other store.
std::optional<u32> narrow_texels_of(const llvm::StoreInst& store);

}  // namespace r600cl::backend
