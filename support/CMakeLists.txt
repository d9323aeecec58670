r600cl_library(support)
set_source_files_properties(installation.cpp PROPERTIES COMPILE_DEFINITIONS R600CL_VERSION="${PROJECT_VERSION}")
