# Random kernels that are also C, compared with the same text compiled for the host.
r600cl_test_program(portable_kernels USES r600cl_seeds ${CMAKE_DL_LIBS})
target_compile_definitions(portable_kernels PRIVATE HOST_COMPILER="${CMAKE_CXX_COMPILER}")

set(run COMMAND $<TARGET_FILE:portable_kernels>)
r600cl_card_test(random.graphs CHIPS cedar cayman ${run} graphs 0 100)
r600cl_card_test(random.aggregates CHIPS cedar cayman ${run} aggregates 0 60)
r600cl_card_test(random.graphs.many LONG CHIPS cedar cypress cayman ${run} graphs 0 3000)
r600cl_card_test(random.aggregates.many LONG CHIPS cedar cypress cayman ${run} aggregates 0 1000)
