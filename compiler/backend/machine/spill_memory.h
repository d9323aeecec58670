#pragma once

#include <vector>

#include "compiler/backend/machine/analysis.h"
#include "compiler/backend/machine/code.h"

namespace r600cl::backend::machine {

// Collects the stores and reloads of spilling, and then turns them into instructions. Positions are
// those of the code before any is inserted.
class SpillMemory {
 public:
  // A dword that is needed from that position on, for as long as keep() says.
  u32 new_slot(u32 position);
  void keep(u32 slot, u32 until);

  // Accesses before one position happen in the order in which they were asked for.
  void store(u32 before, u32 slot, Operand value);
  void load(u32 before, u32 slot, Value result);

  void insert(Code& code, const std::vector<bool>& removed) const;

 private:
  struct Access {
    u32 before = 0;
    u32 slot = 0;
    bool is_load = false;
    Operand value;
  };

  std::vector<u32> assign_dwords() const;

  std::vector<Segment> slots_;
  std::vector<Access> accesses_;
};

}  // namespace r600cl::backend::machine
