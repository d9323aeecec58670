# Hangs, resets, wild pointers, and failing requests and allocations, through the public API.
r600cl_test_program(hangs_test SOURCES hangs_test.cpp resets.cpp USES r600cl_harness r600cl_gpu)
r600cl_card_test(hangs CHIPS cedar palm cayman
                 ENVIRONMENT R600CL_SIM_LOCKUP_MS=10 R600CL_GROUP_SECONDS=0.03
                 COMMAND $<TARGET_FILE:hangs_test>)
r600cl_guest_test(endless LONG CHIPS cedar cayman RADEON lockup_timeout=20 ENVIRONMENT R600CL_GROUP_SECONDS=0.03
                  COMMAND $<TARGET_FILE:hangs_test> --gtest_filter=EndlessKernel.*)

# The simulator refuses an access out of range; with those rules off it goes on, as a card does.
r600cl_test_program(wild_pointers_test SOURCES wild_pointers_test.cpp USES r600cl_harness)
r600cl_card_test(wild_pointers.refused CHIPS cedar COMMAND $<TARGET_FILE:wild_pointers_test>)
# These kernels race, and so would the simulator's threads, which ThreadSanitizer reports.
r600cl_card_test(wild_pointers CHIPS cedar cayman COMMAND $<TARGET_FILE:wild_pointers_test>
                 ENVIRONMENT R600CL_SIM_THREADS=1 R600CL_SIM_STRICT=0
                             R600CL_SIM_ALLOW=out-of-range,lds-address,gpr-range)

r600cl_test_program(missing_compiler_test SOURCES missing_compiler_test.cpp USES r600cl_harness)
r600cl_card_test(missing_compiler CHIPS cedar COMMAND $<TARGET_FILE:missing_compiler_test>)

add_library(other_simulator MODULE other_simulator.cpp)
target_link_libraries(other_simulator PRIVATE fmt::fmt)
target_precompile_headers(other_simulator REUSE_FROM r600cl_common_headers)
set_target_properties(other_simulator PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
r600cl_test_program(missing_simulator_test SOURCES missing_simulator_test.cpp)
add_dependencies(missing_simulator_test other_simulator)
r600cl_card_test(missing_simulator CHIPS cedar COMMAND $<TARGET_FILE:missing_simulator_test>)

r600cl_test_program(faults_test
                    SOURCES injection_test.cpp heap.cpp resets.cpp build_run.cpp typical_run.cpp varied_run.cpp
                    USES r600cl_harness r600cl_ioctl_tap r600cl_gpu)
# heap.cpp has its own operator new.
target_link_options(faults_test PRIVATE -fno-sanitize-link-c++-runtime)
set(faults ENVIRONMENT R600CL_SIM_LOCKUP_MS=10 COMMAND $<TARGET_FILE:faults_test>)
r600cl_card_test(faults CHIPS cedar,palm ${faults} --gtest_filter=-Long*)
r600cl_card_test(faults.all LONG CHIPS cedar,palm palm,cayman cayman,cedar ${faults})
