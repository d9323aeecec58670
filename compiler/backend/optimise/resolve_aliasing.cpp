// Alias analysis between buffer arguments: settles which global objects are distinct, and marks the
// loads of those that nothing writes.
//
//   x = load in    =>   x = load in read_only      (if they are disjoint)
//   store out, x        store out, x
//
// The runtime checks at each launch whether a written buffer overlaps another. If none does, each
// argument is an object of its own. Otherwise only `restrict` keeps them apart.
#include <set>

#include "compiler/backend/ir/walk.h"
#include "compiler/backend/optimise/passes.h"

namespace r600cl::backend {

void resolve_aliasing(ir::Function& function, bool disjoint) {
  const auto for_each_global = [&](const auto& visit) {
    ir::for_each_instruction(function.body, [&](ir::Instruction& instruction) {
      ir::Access* access = ir::access_of(instruction);
      if (access != nullptr && access->space == ir::Space::Global) visit(instruction, *access);
    });
  };
  std::set<u32> written;
  for_each_global([&](const ir::Instruction& instruction, ir::Access& access) {
    if (!disjoint && access.object < ir::kFirstRestricted) access.object = 0;
    if (!instruction.is<ir::Load>()) written.insert(access.object);
  });
  if (written.contains(ir::kAnyObject)) return;
  for_each_global([&](const ir::Instruction&, ir::Access& access) {
    const bool is_written =
        access.object == ir::kAnyObject ? !written.empty() : written.contains(access.object);
    if (is_written) return;
    access.read_only = true;
    access.is_volatile = false;
  });
}

}  // namespace r600cl::backend
