# Transfers, launches and their pace, through the public API.
r600cl_test_program(gpu_test USES r600cl_harness r600cl_ioctl_tap)
set(gpu $<TARGET_FILE:gpu_test>)
r600cl_card_test(gpu CHIPS cedar cayman COMMAND ${gpu} --gtest_filter=-Pace.*:Long*)
r600cl_card_test(gpu.pace CHIPS cedar ENVIRONMENT R600CL_SIM_LOCKUP_MS=1000
                 COMMAND ${gpu} --gtest_filter=Pace.*)
r600cl_card_test(gpu.all LONG CHIPS ${R600CL_ALL_CHIPS} ENVIRONMENT R600CL_SIM_LOCKUP_MS=1000
                 COMMAND ${gpu} --gtest_filter=-LongCliff.*)
r600cl_card_test(gpu.cliff LONG CHIPS cedar COMMAND ${gpu} --gtest_filter=LongCliff.*)
