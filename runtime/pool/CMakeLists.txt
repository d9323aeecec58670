r600cl_library(pool USES r600cl_support)
