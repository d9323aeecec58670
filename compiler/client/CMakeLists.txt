r600cl_library(compiler_client USES r600cl_compiler_binary Threads::Threads ${CMAKE_DL_LIBS})
