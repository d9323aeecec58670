add_library(r600cl_test_files STATIC files.cpp)
target_link_libraries(r600cl_test_files PUBLIC r600cl_support)
target_compile_definitions(r600cl_test_files PRIVATE R600CL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

add_library(r600cl_harness STATIC opencl.cpp)
target_link_libraries(r600cl_harness PUBLIC r600cl_test_files OpenCL::OpenCL)
