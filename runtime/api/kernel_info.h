#pragma once

#include <CL/cl.h>
#include <CL/cl_r600cl.h>

namespace r600cl::runtime {

// clGetKernelCodeInfoR600CL.
cl_int get_kernel_code_info(cl_kernel handle, cl_device_id device, size_t work_group_size,
                            cl_kernel_code_info_r600cl name, size_t size, void* value,
                            size_t* size_ret);

}  // namespace r600cl::runtime
