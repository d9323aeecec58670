add_library(r600cl_test_card STATIC rig.cpp stream.cpp)
target_link_libraries(r600cl_test_card PUBLIC r600cl_simulator r600cl_winsys)
target_precompile_headers(r600cl_test_card REUSE_FROM r600cl_common_headers)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
r600cl_test(device SOURCES ${sources} USES r600cl_test_card)
r600cl_fuzzer(submission USES r600cl_test_card)
