r600cl_library(compiler_client USES r600cl_compiler_protocol Threads::Threads ${CMAKE_DL_LIBS})
