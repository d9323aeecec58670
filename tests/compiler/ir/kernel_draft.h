// A random kernel while it is being written: the place where code goes, and what is visible there.
#pragma once

#include <functional>

#include "tests/compiler/ir/random_arithmetic.h"

namespace r600cl::test {

using backend::ir::Operand;

struct Pointer {
  backend::ir::Access access;
  Operand address;
  u32 room = 0;  // the bytes that are sure to lie beyond it
  bool is_writable = true;
};

// A value from 0 to `most`.
struct Term {
  Operand value;
  u32 most = 0;
  u32 alignment = 1;
};

// The region that is being written, and what is visible at its end.
struct Scope {
  backend::ir::Region* region = nullptr;
  std::vector<Operand> values;
  std::vector<Pointer> pointers;
  std::vector<Term> counters;   // of the loops around it
  std::vector<Operand> unseen;  // values that have yet to affect a result
  Operand window;               // its number in the work-group
  u32 depth = 0;
  bool is_uniform = true;  // all of a work-group's work-items come here
};

class KernelDraft {
 public:
  using Condition = backend::ir::Condition;
  using Loop = backend::ir::Loop;

  explicit KernelDraft(RandomSource& random) : random_(random) {}

  backend::ir::Builder b() { return {function, *scope.region}; }
  RandomArithmetic arithmetic() { return {random_, b(), scope.values}; }
  Operand any() { return arithmetic().operand(); }

  // Makes the value visible, and part of the next digest.
  void keep(Operand value);
  // Depends on all the values that were kept since the last one.
  Operand digest();

  // `fill` writes into the region.
  void inside(backend::ir::Region& region, bool is_uniform, const std::function<void()>& fill);
  // `fill` writes each arm.
  void branch(const Condition& condition, bool has_else, const std::function<void()>& fill,
              bool is_uniform = false);
  // `fill` writes the body up to its last break, and returns that break's condition.
  void loop(Loop node, bool is_uniform, const std::function<Condition(Loop&)>& fill);

  backend::ir::Function function;
  Scope scope{.region = &function.body};

 private:
  RandomSource& random_;
};

}  // namespace r600cl::test
