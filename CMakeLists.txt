cmake_minimum_required(VERSION 3.25)

set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type")
set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "Flags of a release build")

project(r600cl VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "OpenCL 3.0 driver for Radeon HD 5000 and 6000 GPUs")

option(R600CL_TESTS "Build the tests and benchmarks" OFF)
option(R600CL_DEVELOPER "Treat warnings as errors, and link with lld; needs Clang" ${R600CL_TESTS})
string(COMPARE EQUAL "${CMAKE_SYSTEM_PROCESSOR}" x86_64 is_x86_64)
option(R600CL_SIMULATOR "Build the simulator and the shim, which need x86-64" ${is_x86_64})
set(R600CL_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize")

include(GNUInstallDirs)
include(cmake/Toolchain.cmake)
include(cmake/Parts.cmake)

r600cl_add_folders(support hardware winsys)
if(R600CL_SIMULATOR)
  r600cl_add_folders(simulator)
endif()
r600cl_add_folders(compiler runtime tools examples)
include(cmake/Install.cmake)
if(R600CL_TESTS)
  enable_testing()
  include(cmake/Tests.cmake)
  r600cl_add_folders(tests benchmarks)
endif()
