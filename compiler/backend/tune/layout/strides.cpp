#include "compiler/backend/tune/layout/strides.h"

#include "compiler/backend/analysis/addresses.h"
#include "compiler/backend/ir/walk.h"
#include "hardware/timing.h"

namespace r600cl::backend::tune {
namespace {

constexpr double kLoopWeight = 8;

template <typename Visit>
void for_each_access(const ir::Region& region, Addresses& addresses, double weight,
                     const Visit& visit) {
  for (const ir::Node& node : region) {
    ir::for_each_child(node, [&](const ir::Region& child) {
      const bool repeats = std::holds_alternative<ir::Loop>(node);
      for_each_access(child, addresses, repeats ? weight * kLoopWeight : weight, visit);
    });
    const auto* block = std::get_if<ir::Block>(&node);
    if (block == nullptr) continue;
    for (const ir::Instruction& instruction : block->instructions) {
      const ir::Access* access = ir::access_of(instruction);
      if (access == nullptr || access->space != ir::Space::Global) continue;
      const auto& terms = addresses.sum_of(instruction.operands[0]).terms();
      const auto multiple_of = [&](ir::Operand operand) {
        const auto found = terms.find(std::minmax(operand, ir::literal(1)));
        return found != terms.end() ? found->second : 0;
      };
      visit(instruction, weight,
            Strides{{multiple_of(group_id(0)), multiple_of(group_id(1)), multiple_of(group_id(2))},
                    multiple_of(ir::literal(1)) + access->offset,
                    access->element_bytes});
    }
  }
}

template <typename Visit>
void for_each_access(const ir::Function& function, const Visit& visit) {
  const Values values(function);
  Addresses addresses(values);
  for_each_access(function.body, addresses, 1, visit);
}

}  // namespace

std::optional<Strides> leading_access(const ir::Function& function) {
  std::optional<Strides> best;
  std::tuple<bool, u32, i32> best_rank;
  for_each_access(function, [&](const ir::Instruction& instruction, double, const Strides& access) {
    const std::tuple rank(!instruction.is<ir::Store>(), access.element_bytes,
                          static_cast<i32>(access.offset));
    if (access.strides[0] == 0 || (best && best_rank <= rank)) return;
    best = access;
    best_rank = rank;
  });
  return best;
}

bool prefers_second_axis(const ir::Function& function) {
  std::array<double, 2> bytes{};
  for_each_access(
      function, [&](const ir::Instruction& instruction, double weight, const Strides& access) {
        // No cache gathers what is stored.
        if (!instruction.is<ir::Load>()) weight *= 2;
        for (u32 axis = 0; axis < 2; ++axis)
          bytes[axis] +=
              weight * std::min({access.strides[axis], -access.strides[axis], hw::kLineBytes});
      });
  return bytes[1] < bytes[0];
}

}  // namespace r600cl::backend::tune
