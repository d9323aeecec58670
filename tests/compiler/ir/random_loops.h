// Random loops that are sure to end, with counters that often come close to wrapping round.
#pragma once

#include <functional>

#include "tests/compiler/ir/random_memory.h"

namespace r600cl::test {

class RandomLoops {
 public:
  // Writes that many statements of any kind.
  using Statements = std::function<void(u32 count)>;

  RandomLoops(RandomSource& random, KernelDraft& draft, RandomMemory& memory, Statements statements)
      : random_(random), draft_(draft), memory_(memory), statements_(std::move(statements)) {}

  // Its counter meets its bound exactly, so it ends even if it wraps round on the way.
  void exact_loop();
  // Of any counter and any test. It runs only where one chosen iteration would be the last.
  void guarded_loop();
  // Of arithmetic alone. It ends when a value has run out of bits, or perhaps at a count.
  void converging_loop();

 private:
  struct Counter;

  Operand near_edge();
  Term steps();
  void counted_loop(const Counter& counter, u32 most_trips, bool is_uniform);

  RandomSource& random_;
  KernelDraft& draft_;
  RandomMemory& memory_;
  Statements statements_;
};

}  // namespace r600cl::test
