r600cl_library(backend_ir FOLDERS ir USES r600cl_hardware)
r600cl_add_folders(machine)
r600cl_library(backend_passes FOLDERS analysis optimise lower preempt pipeline
                                      tune tune/layout tune/coarsen tune/cost
               USES r600cl_backend_machine r600cl_compiler_abi)
r600cl_library(backend FOLDERS . import USES r600cl_backend_passes r600cl_llvm
               HEADERS r600cl_llvm_headers)
