/* The extension cl_r600cl_kernel_code: what the compiler made of a kernel.
 *
 *   clGetKernelCodeInfoR600CL_fn get_code_info = (clGetKernelCodeInfoR600CL_fn)
 *       clGetExtensionFunctionAddressForPlatform(platform, "clGetKernelCodeInfoR600CL");
 *   cl_uint registers;
 *   get_code_info(kernel, device, 64, CL_KERNEL_CODE_REGISTERS_R600CL,
 *                 sizeof registers, &registers, NULL);
 */
#ifndef CL_R600CL_H
#define CL_R600CL_H

#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* NOLINTBEGIN(modernize-use-using): this header is C. */

#define cl_r600cl_kernel_code 1

typedef cl_uint cl_kernel_code_info_r600cl;

/* Each of these is a cl_uint. Instructions count once, however often they run. */
#define CL_KERNEL_CODE_REGISTERS_R600CL 1     /* 128-bit registers of a work-item */
#define CL_KERNEL_CODE_SPILLS_R600CL 2        /* its dwords in memory for want of registers */
#define CL_KERNEL_CODE_PRIVATE_BYTES_R600CL 3 /* its bytes in memory, spills included */
#define CL_KERNEL_CODE_STACK_ENTRIES_R600CL 4 /* of a wavefront's control-flow stack */
#define CL_KERNEL_CODE_ALU_GROUPS_R600CL 5
#define CL_KERNEL_CODE_ALU_SLOTS_R600CL 6 /* filled, in those groups */
#define CL_KERNEL_CODE_FETCHES_R600CL 7

#define CL_KERNEL_CODE_WORDS_R600CL 8       /* cl_uint[]: the machine code */
#define CL_KERNEL_CODE_DISASSEMBLY_R600CL 9 /* char[] */

/* Works as clGetKernelWorkGroupInfo does, and has its errors.
 *
 * A kernel may have several translations, since larger groups leave each work-item fewer registers.
 * The answer is about the one that runs groups of `work_group_size` work-items on buffers that do
 * not overlap; 0 asks for the best of all. A size that the kernel cannot have gives
 * CL_INVALID_WORK_GROUP_SIZE. */
typedef cl_int(CL_API_CALL* clGetKernelCodeInfoR600CL_fn)(cl_kernel kernel, cl_device_id device,
                                                          size_t work_group_size,
                                                          cl_kernel_code_info_r600cl param_name,
                                                          size_t param_value_size,
                                                          void* param_value,
                                                          size_t* param_value_size_ret);

/* NOLINTEND(modernize-use-using) */

#ifdef __cplusplus
}
#endif

#endif /* CL_R600CL_H */
