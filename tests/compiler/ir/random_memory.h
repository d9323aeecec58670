// Random pointers, and accesses through them.
//
// A work-item keeps to one window of each buffer, and changes to another's only across a barrier.
// Each term of an address has a known greatest value, so that the sum stays within the window.
#pragma once

#include "tests/compiler/ir/kernel_draft.h"
#include "tests/compiler/ir/random_launch.h"

namespace r600cl::test {

class RandomMemory {
 public:
  RandomMemory(RandomSource& random, KernelDraft& draft) : random_(random), draft_(draft) {}

  // Chooses the kinds of memory that the kernel has, and fills those that start undefined.
  // `first_window` is the work-group's, in a buffer.
  void start(Operand first_window);
  // Of the statements that should be accesses, in hundredths.
  u32 share() const { return share_; }
  bool has_local() const { return has_local_; }

  // The work-item's windows.
  Pointer buffer(signature::Dword dword);
  Pointer local();
  // To any memory. Often an earlier one, so that accesses meet.
  Pointer pointer();

  // Of neighbouring elements, in any order and perhaps with gaps.
  std::vector<backend::ir::Access> elements_at(const Pointer& pointer);
  void load(const Pointer& from);
  void store(const Pointer& to);
  void atomic(const Pointer& at);
  void accumulate(const Pointer& total);
  void update_counter();

 private:
  Pointer table();
  Pointer array(u32 index) const;
  Pointer object();
  Term term();
  void fill(Pointer to);
  void fill_local();

  RandomSource& random_;
  KernelDraft& draft_;
  Operand first_window_;
  u32 second_object_ = 0;  // of SecondOutput
  u32 share_ = 0;
  bool has_narrow_accesses_ = false;
  bool has_tables_ = false;
  bool has_local_ = false;
};

}  // namespace r600cl::test
