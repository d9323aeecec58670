add_library(r600cl_shader_rig STATIC code.cpp rig.cpp)
target_link_libraries(r600cl_shader_rig PUBLIC r600cl_sim_shader)
target_precompile_headers(r600cl_shader_rig REUSE_FROM r600cl_common_headers)

file(GLOB tests CONFIGURE_DEPENDS *_test.cpp)
r600cl_test(shader SOURCES ${tests} USES r600cl_shader_rig)
r600cl_fuzzer(machine_code USES r600cl_shader_rig)
