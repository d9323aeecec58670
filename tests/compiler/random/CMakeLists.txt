# Random kernels, compared with PoCL. A third of them run in groups of 256.
r600cl_test_program(random_kernels USES r600cl_seeds)

set(compare ${CMAKE_CURRENT_SOURCE_DIR}/compare ${PROJECT_BINARY_DIR} random_kernels)
add_test(NAME random COMMAND ${compare} 0 10 cedar cayman)
add_test(NAME random.many COMMAND ${compare} 0 5000 cedar cypress cayman)
add_test(NAME random.all_chips COMMAND ${compare} 0 500 ${R600CL_ALL_CHIPS})
add_test(NAME random.preempted COMMAND ${compare} 10 10 cedar cypress cayman)
add_test(NAME random.preempted.many COMMAND ${compare} 0 1000 cedar cypress cayman)
set_tests_properties(random.preempted random.preempted.many PROPERTIES ENVIRONMENT "${R600CL_PREEMPT_OFTEN}")
add_test(NAME random.tuned COMMAND ${compare} 20 10 cypress cayman)
add_test(NAME random.tuned.many COMMAND ${compare} 0 2000 cedar cypress cayman)
set_tests_properties(random.tuned random.tuned.many PROPERTIES ENVIRONMENT R600CL_TUNE=force)
set_tests_properties(random.many random.tuned.many random.all_chips random.preempted.many PROPERTIES LABELS long TIMEOUT 28800)
set_tests_properties(random.tuned.many random.all_chips PROPERTIES DEPENDS random.many)  # for its builds

# From this seed on, they use doubles.
add_test(NAME random.doubles COMMAND ${compare} 1000000 5 cypress cayman)
add_test(NAME random.doubles.many COMMAND ${compare} 1000000 1000 cypress cayman)
add_test(NAME random.doubles.preempted COMMAND ${compare} 1001000 200 cypress cayman)
set_tests_properties(random.doubles.preempted PROPERTIES ENVIRONMENT "${R600CL_PREEMPT_OFTEN}")
set_tests_properties(random.doubles.many random.doubles.preempted PROPERTIES LABELS long TIMEOUT 28800)

r600cl_add_folders(*)
