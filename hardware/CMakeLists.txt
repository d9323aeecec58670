r600cl_library(hardware FOLDERS . isa pm4 texture USES r600cl_support)
