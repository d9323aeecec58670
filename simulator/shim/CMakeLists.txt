r600cl_sources(sources)
add_library(r600cl-shim MODULE ${sources})
target_link_libraries(r600cl-shim PRIVATE r600cl_simulator ${CMAKE_DL_LIBS})
# It defines the C library's own functions, so their inline and renamed forms must be out of the way.
set_source_files_properties(libc.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON COMPILE_OPTIONS
                            "-U_FORTIFY_SOURCE;-U_FILE_OFFSET_BITS;-U_TIME_BITS")
target_precompile_headers(r600cl-shim REUSE_FROM r600cl_common_headers)
target_link_options(r600cl-shim PRIVATE -Wl,--exclude-libs,ALL)
r600cl_private_target(r600cl-shim)
