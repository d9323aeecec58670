// OpenCL gives work-items no order between barriers, but a wavefront does, and programs written for
// GPUs rely on it. The signs of that are volatile accesses, fences, and local memory that passes
// from one work-item to another with no barrier between.
#include "compiler/backend/tune/layout/cooperation.h"

#include "compiler/backend/analysis/overlap.h"
#include "compiler/backend/analysis/values.h"
#include "compiler/backend/ir/walk.h"

namespace r600cl::backend::tune {
namespace {

class LockstepFinder {
 public:
  // A read and a later write are usual where they cannot meet, as in a reduction. Only a work-group
  // of one wavefront could rely on their order.
  LockstepFinder(const ir::Function& function, bool is_one_wavefront)
      : values_(function), minds_reads_(is_one_wavefront) {
    Accesses open;
    visit(function.body, open);
  }

  bool has_found() const { return has_found_; }

 private:
  using Accesses = std::vector<const ir::Instruction*>;  // since the last barrier

  static void add(Accesses& open, const ir::Instruction* access) {
    if (std::ranges::count(open, access) == 0) open.push_back(access);
  }

  bool may_pass_between(const Footprint& a, const Footprint& b) const {
    const auto reach = [&](const Footprint& place) {
      const Range base = values_.known(place.base).as_signed();
      return Range{base.low + place.start(), base.high + place.end()};
    };
    return !coincide(a, b) && reach(a).low < reach(b).high && reach(b).low < reach(a).high;
  }

  void visit(const ir::Instruction& instruction, Accesses& open) {
    if (instruction.is<ir::Barrier>()) open.clear();
    const ir::Access* access = ir::access_of(instruction);
    if (has_found_ || access == nullptr || access->space != ir::Space::Local) return;
    const bool reads = instruction.is<ir::Load>();
    has_found_ = std::ranges::any_of(open, [&](const ir::Instruction* earlier) {
      return earlier->is<ir::Load>() != reads &&
             may_pass_between(Footprint(*earlier), Footprint(instruction));
    });
    if (!reads || minds_reads_) add(open, &instruction);
  }

  void visit(const ir::Region& region, Accesses& open, bool repeats_loops = true) {
    for (const ir::Node& node : region) {
      if (const auto* block = std::get_if<ir::Block>(&node)) {
        for (const ir::Instruction& instruction : block->instructions) visit(instruction, open);
      } else if (const auto* branch = std::get_if<ir::If>(&node)) {
        Accesses other = open;
        visit(branch->then_region, open, repeats_loops);
        visit(branch->else_region, other, repeats_loops);
        for (const ir::Instruction* access : other) add(open, access);
      } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        if (repeats_loops) visit(loop->body, open, true);
        visit(loop->body, open, false);
      }
    }
  }

  const Values values_;
  const bool minds_reads_;
  bool has_found_ = false;
};

bool orders_accesses(const ir::Block& block) {
  const auto& code = block.instructions;
  for (size_t i = 0; i < code.size(); ++i) {
    const ir::Access* access = ir::access_of(code[i]);
    const bool barrier_follows = i + 1 < code.size() && code[i + 1].is<ir::Barrier>();
    if ((access != nullptr && access->is_volatile && !code[i].is<ir::Atomic>()) ||
        ir::is_poll(code[i]) || (code[i].is<ir::Fence>() && !barrier_follows))
      return true;
  }
  return false;
}

}  // namespace

Cooperation cooperation_of(const ir::Function& function, bool is_one_wavefront) {
  bool is_unknown = LockstepFinder(function, is_one_wavefront).has_found();
  bool has_groups = false;
  ir::for_each_block(function.body, [&](const ir::Block& block) {
    is_unknown = is_unknown || orders_accesses(block);
    has_groups = has_groups || std::ranges::any_of(block.instructions, [](const auto& instruction) {
                   return ir::effects_of(instruction).local != ir::Effect::None;
                 });
  });
  if (is_unknown) return Cooperation::Unknown;
  return has_groups ? Cooperation::Barriers : Cooperation::None;
}

}  // namespace r600cl::backend::tune
