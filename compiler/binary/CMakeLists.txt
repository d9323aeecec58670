find_program(R600CL_FLATC flatc REQUIRED)
find_path(R600CL_FLATBUFFERS flatbuffers/flatbuffers.h REQUIRED)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/schema_generated.h)
add_custom_command(OUTPUT ${generated} DEPENDS schema.fbs
  COMMAND ${R600CL_FLATC} --cpp --scoped-enums -o ${CMAKE_CURRENT_BINARY_DIR}
          ${CMAKE_CURRENT_SOURCE_DIR}/schema.fbs)

# The compiler's identity is a hash of everything that decides what it makes.
file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/compiler/*
     ${PROJECT_SOURCE_DIR}/hardware/* ${PROJECT_SOURCE_DIR}/support/*)
list(FILTER inputs EXCLUDE REGEX "/compiler/client/[^/]*$")
add_custom_command(OUTPUT identity.cpp DEPENDS ${inputs} VERBATIM
  COMMAND ${CMAKE_COMMAND} "-DINPUTS=${inputs}" "-DVERSIONS=${PROJECT_VERSION} ${LLVM_VERSION}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/identity.cmake)

r600cl_library(compiler_binary FOLDERS . stored USES r600cl_compiler_abi PkgConfig::xxhash)
target_sources(r600cl_compiler_binary PRIVATE ${generated} identity.cpp)
target_include_directories(r600cl_compiler_binary SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR} ${R600CL_FLATBUFFERS})
