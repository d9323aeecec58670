# Stencils, tiles and reductions at awkward sizes, tuned with a random layout and compared with PoCL.
r600cl_test_program(ragged_kernels USES r600cl_seeds)

set(compare ${CMAKE_CURRENT_SOURCE_DIR}/../compare ${PROJECT_BINARY_DIR} ragged_kernels)
add_test(NAME random.ragged COMMAND ${compare} 0 60 cypress cayman)
add_test(NAME random.ragged.many COMMAND ${compare} 0 3000 cedar cypress cayman)
set_tests_properties(random.ragged random.ragged.many PROPERTIES ENVIRONMENT R600CL_TUNE=force)
add_test(NAME random.ragged.preempted COMMAND ${compare} 0 20 cedar)
set_tests_properties(random.ragged.preempted PROPERTIES ENVIRONMENT "R600CL_TUNE=force;${R600CL_PREEMPT_OFTEN}")
set_tests_properties(random.ragged.many PROPERTIES LABELS long TIMEOUT 28800)
