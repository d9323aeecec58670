r600cl_library(backend_ir FOLDERS ir USES r600cl_hardware)
r600cl_add_folders(machine)
