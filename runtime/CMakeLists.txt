r600cl_add_folders(pool gpu)

r600cl_library(core FOLDERS core core/check core/memory core/printf core/queue
               USES r600cl_gpu r600cl_compiler_client r600cl_hardware Threads::Threads)

r600cl_sources(entry_points api api/memory)
add_library(r600cl_driver MODULE ${entry_points})
target_link_libraries(r600cl_driver PRIVATE r600cl_core)
target_precompile_headers(r600cl_driver REUSE_FROM r600cl_common_headers)
r600cl_private_target(r600cl_driver)
if(R600CL_SIMULATOR)
  add_dependencies(r600cl_driver r600cl-sim)
endif()

# symbolic: the loader exports the same names, and our table must not point back into it.
# nodelete: after dlclose our threads may still run, and handles still lead to the table.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(r600cl_driver PRIVATE
                    -Wl,--version-script=${exports},-Bsymbolic,-z,nodelete,--no-undefined-version)
if(NOT R600CL_SANITIZE)
  target_link_options(r600cl_driver PRIVATE -Wl,--no-undefined)
endif()
set_target_properties(r600cl_driver PROPERTIES OUTPUT_NAME r600cl LINK_DEPENDS ${exports})

file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/vendors/r600cl.icd
     CONTENT "$<TARGET_FILE:r600cl_driver>\n")
