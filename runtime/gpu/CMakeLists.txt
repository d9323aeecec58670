r600cl_library(gpu USES r600cl_pool r600cl_winsys r600cl_simulator)
