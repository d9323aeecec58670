#pragma once

#include <string>

#include <llvm/IR/Function.h>

namespace r600cl::frontend {

// CL_KERNEL_ATTRIBUTES, such as "vec_type_hint(uint4) reqd_work_group_size(8,8,1)".
std::string attributes_of(const llvm::Function& kernel);

}  // namespace r600cl::frontend
