# The driver under Linux's own radeon driver, and scripts/boot itself.
set(here ${CMAKE_CURRENT_SOURCE_DIR})

add_test(NAME guest.image COMMAND ${PROJECT_SOURCE_DIR}/scripts/guest-image)
set_tests_properties(guest.image PROPERTIES FIXTURES_SETUP guest_image LABELS outside)

add_test(NAME guest.boot COMMAND ${here}/boot_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(guest.boot PROPERTIES FIXTURES_REQUIRED guest_image LABELS outside)

set(routine_chips cypress cayman)
set(other_chips ${R600CL_ALL_CHIPS})
list(REMOVE_ITEM other_chips ${routine_chips})
set(selftest AFTER_SHIM COMMAND $<TARGET_FILE:r600cl> selftest --timeout 600)
r600cl_guest_test(selftest CHIPS ${routine_chips} ${selftest})
r600cl_guest_test(selftest LONG CHIPS ${other_chips} ${selftest})

r600cl_guest_test(pyrit LONG AFTER_SHIM CHIPS cedar cayman
                  COMMAND ${PROJECT_SOURCE_DIR}/tests/end_to_end/piglit/run.py pyrit-wpa-psk)
r600cl_guest_test(opencv_sample LONG AFTER_SHIM CHIPS cedar cayman
                  COMMAND ${PROJECT_SOURCE_DIR}/tests/end_to_end/applications/opencv_test.py $<TARGET_FILE:call_log>
                          add_regions sum bgr2hsv warp_affine median_3 histogram gemm)

r600cl_test_program(guest_test SOURCES guest_test.cpp ${PROJECT_SOURCE_DIR}/tests/runtime/faults/resets.cpp
                    USES r600cl_harness r600cl_gpu)
set(program $<TARGET_FILE:guest_test>)
r600cl_guest_test(sharing LONG CHIPS cedar palm cayman COMMAND ${program} --gtest_filter=Sharing.*)
r600cl_guest_test(slow LONG CHIPS cypress RADEON lockup_timeout=200 COMMAND ${program} --gtest_filter=Slow.*)
set(hang RADEON lockup_timeout=200 PROVOKES "GPU lockup|ring 0 stalled" COMMAND ${program})
r600cl_guest_test(hang LONG CHIPS cedar palm ${hang} --gtest_filter=Hang.*)
r600cl_guest_test(hang LONG CHIPS cayman ${hang} --gtest_filter=Hang*)
