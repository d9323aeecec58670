#pragma once

#include <vector>

#include "compiler/backend/machine/code/code.h"
#include "compiler/backend/machine/code/liveness.h"

namespace r600cl::backend::machine {

// Collects the stores and reloads of spilling, and then turns them into instructions. Positions are
// those of the code before any is inserted.
class SpillMemory {
 public:
  // A dword that is needed from that position on, for as long as keep() says.
  u32 new_slot(u32 position);
  void keep(u32 slot, u32 until);

  // Before one position, evictions come first, and then the rest in the order of asking.
  void evict(u32 before, u32 slot, Value value);
  void store(u32 before, u32 slot, Operand value);
  void load(u32 before, u32 slot, Value result);

  void insert(Code& code, const std::vector<bool>& removed) const;

 private:
  enum class Purpose : u8 { Evict, Store, Load };
  struct Access {
    u32 before = 0;
    u32 slot = 0;
    Purpose purpose = Purpose::Evict;
    Operand value;
  };

  std::vector<u32> assign_dwords() const;

  std::vector<Segment> slots_;
  std::vector<Access> accesses_;
};

}  // namespace r600cl::backend::machine
