r600cl_sources(sources)
add_executable(r600cl-compiler ${sources})
target_link_libraries(r600cl-compiler PRIVATE r600cl_frontend r600cl_backend r600cl_llvm_backend
                      Threads::Threads)
target_precompile_headers(r600cl-compiler REUSE_FROM r600cl_llvm_headers)
r600cl_private_target(r600cl-compiler)
