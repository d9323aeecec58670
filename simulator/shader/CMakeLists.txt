find_package(xbyak REQUIRED)
r600cl_library(sim_shader FOLDERS . jit plan state strict strict/memory timing units
               USES r600cl_sim_texture r600cl_hardware Threads::Threads xbyak::xbyak)
# Wide vectors pass only between functions that are inlined into one another (units/chunk.h).
target_compile_options(r600cl_sim_shader PRIVATE -Wno-psabi)
