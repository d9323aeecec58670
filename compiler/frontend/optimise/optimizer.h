// Runs LLVM's passes, with our cost model and what we know of aliasing.
#pragma once

#include <memory>

#include <llvm/IR/Function.h>

#include "compiler/frontend/optimise/pipelines.h"

namespace r600cl::frontend {

class Optimizer {
 public:
  Optimizer();
  ~Optimizer();

  void run(Pipeline pipeline, llvm::Function& function);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace r600cl::frontend
