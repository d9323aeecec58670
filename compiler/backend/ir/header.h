// The fields of the LaunchHeader, as operands.
#pragma once

#include <cstddef>

#include "compiler/abi/abi.h"
#include "compiler/backend/ir/operand.h"

namespace r600cl::backend::header {

using Header = compiler::LaunchHeader;

constexpr ir::Operand at(size_t offset) { return ir::constant(static_cast<uint32_t>(offset / 4)); }
constexpr ir::Operand in_dimension(uint32_t dimension, size_t offset) {
  return at(offsetof(Header, dimensions) + dimension * sizeof(Header::Dimension) + offset);
}

constexpr ir::Operand local_size(uint32_t dimension) {
  return in_dimension(dimension, offsetof(Header::Dimension, local_size));
}
constexpr ir::Operand first_global_id(uint32_t dimension) {
  return in_dimension(dimension, offsetof(Header::Dimension, first_global_id));
}
constexpr ir::Operand first_work_group(uint32_t dimension) {
  return in_dimension(dimension, offsetof(Header::Dimension, first_work_group));
}
constexpr ir::Operand work_group_count(uint32_t dimension) {
  return in_dimension(dimension, offsetof(Header::Dimension, work_group_count));
}
constexpr ir::Operand global_size(uint32_t dimension) {
  return at(offsetof(Header, global_size) + 4 * dimension);
}
constexpr ir::Operand global_offset(uint32_t dimension) {
  return at(offsetof(Header, global_offset) + 4 * dimension);
}

inline constexpr ir::Operand kConstantsBase = at(offsetof(Header, constants_base));
inline constexpr ir::Operand kDispatchWorkGroupsX = at(offsetof(Header, dispatch_work_groups_x));
inline constexpr ir::Operand kDispatchWorkGroupsY = at(offsetof(Header, dispatch_work_groups_y));
inline constexpr ir::Operand kWorkGroupSize = at(offsetof(Header, work_group_size));
inline constexpr ir::Operand kPrivateStride = at(offsetof(Header, private_stride));

}  // namespace r600cl::backend::header
