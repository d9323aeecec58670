find_library(R600CL_CLANG clang-cpp HINTS ${LLVM_LIBRARY_DIR} NO_DEFAULT_PATH REQUIRED)

r600cl_library(frontend HEADERS r600cl_llvm_headers
  USES r600cl_llvm ${R600CL_CLANG} r600cl_compiler_binary r600cl_compiler_library)
