// Keeps one copy of a large function that inlining would copy many times, as hashes do with their
// block function. It becomes a subroutine, which takes and returns values only:
//
//   transform(&s);      r = transform.shared(s.h[0], ..., s.w[15]); s.h[0] = r[0]; ...
//
// So the caller's variables still become registers. That is the same as the call if the function
// reaches private memory only at bounded offsets from its parameters, and the caller passes nothing
// that overlaps what is written. Calls that pass one pointer twice, to work in place, share a
// subroutine of their own. Any other call is inlined. In the end, flattening (flattening.h) moves
// the subroutines into the kernel.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include <llvm/IR/Instructions.h>

#include "compiler/frontend/kernel.h"
#include "compiler/frontend/optimise/footprint.h"

namespace r600cl::frontend {

class Subroutines {
 public:
  // `optimize` is for a function whose calls have been inlined.
  Subroutines(const Kernel& kernel, std::function<void(llvm::Function&)> optimize);

  // Inlines all that `function` calls, or calls a subroutine instead.
  void inline_or_share(llvm::Function& function);

  // Once the kernel is optimised, and it shows which calls are left: inlines those that gain too
  // little, and those that flattening cannot take. Tells whether there were any.
  bool inline_exceptions();

  // Those that the kernel calls, however indirectly, callees first.
  std::vector<llvm::Function*> in_use() const;

 private:
  struct Subroutine {
    llvm::Function* function;
    Footprints footprints;
  };

  bool is_worth_sharing(u64 size, u64 copies) const;
  bool share(llvm::CallBase& call);
  std::optional<Subroutine> make_subroutine(llvm::Function& original, const Aliases& aliases);
  std::vector<llvm::CallBase*> calls_to_inline(llvm::Function& subroutine) const;

  const Kernel& kernel_;
  std::function<void(llvm::Function&)> optimize_;
  u64 min_saving_ = 0;
  llvm::SmallPtrSet<llvm::Function*, 8> candidates_;
  std::map<std::pair<llvm::Function*, Aliases>, std::optional<Subroutine>> made_;
};

}  // namespace r600cl::frontend
