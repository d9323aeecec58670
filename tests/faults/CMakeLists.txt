# Hangs, resets, and failing requests and allocations, through the public API.
r600cl_test_program(hangs_test SOURCES hangs_test.cpp USES r600cl_harness r600cl_gpu)
r600cl_card_test(hangs CHIPS cedar palm cayman ENVIRONMENT R600CL_SIM_LOCKUP_MS=10
                 COMMAND $<TARGET_FILE:hangs_test>)

r600cl_test_program(faults_test SOURCES injection_test.cpp heap.cpp typical_run.cpp
                    USES r600cl_harness r600cl_ioctl_tap)
# heap.cpp has its own operator new.
target_link_options(faults_test PRIVATE -fno-sanitize-link-c++-runtime)
r600cl_card_test(faults CHIPS cedar COMMAND $<TARGET_FILE:faults_test> --gtest_filter=-Long*)
r600cl_card_test(faults.all LONG CHIPS cedar palm cayman COMMAND $<TARGET_FILE:faults_test>)
