# Transfers, launches and their time slices, through the public API.
r600cl_test_program(gpu_test USES r600cl_harness r600cl_ioctl_tap)
set(gpu $<TARGET_FILE:gpu_test>)
r600cl_card_test(gpu CHIPS cedar cayman COMMAND ${gpu} --gtest_filter=-TimeSlices.*:Long*)
r600cl_card_test(gpu.all LONG CHIPS ${R600CL_ALL_CHIPS} COMMAND ${gpu} --gtest_filter=-TimeSlices.*)

set(slices ENVIRONMENT R600CL_SIM_LOCKUP_MS=40 COMMAND ${gpu} --gtest_filter=TimeSlices.*)
r600cl_card_test(gpu.slices CHIPS cedar cayman ${slices})
r600cl_card_test(gpu.slices.all LONG CHIPS ${R600CL_ALL_CHIPS} ${slices})
r600cl_guest_test(slices CHIPS cedar RADEON lockup_timeout=40 COMMAND ${gpu} --gtest_filter=TimeSlices.*)
set_tests_properties(guest.slices.cedar PROPERTIES DEPENDS gpu.slices.cedar) # for the programs that it caches
r600cl_guest_test(slices.all LONG CHIPS cypress palm cayman RADEON lockup_timeout=40
                  COMMAND ${gpu} --gtest_filter=TimeSlices.*)
