# Whole programs through the public API: hard kernels, and the failures of earlier drivers.
find_package(ZLIB REQUIRED)
r600cl_test_program(programs_test USES r600cl_harness ZLIB::ZLIB)
set(programs $<TARGET_FILE:programs_test>)

r600cl_card_test(programs CHIPS cedar cypress cayman COMMAND ${programs} --gtest_filter=-Long*:Hang*)
r600cl_card_test(programs.hang CHIPS cedar ENVIRONMENT R600CL_SIM_LOCKUP_MS=50
                 COMMAND ${programs} --gtest_filter=Hang*)
# LLVM divides rightly only if the integer reciprocal never errs upwards, and it stores 16 bytes at
# any multiple of 4. Cards may well allow both; our own code does not count on it.
r600cl_card_test(programs.llvm CHIPS cedar
                 ENVIRONMENT R600CL_BACKEND=llvm R600CL_SIM_APPROXIMATION=low R600CL_SIM_ALLOW=unaligned
                 COMMAND ${programs} --gtest_filter=-Long*:Hang*:OwnBackEnd*)
r600cl_card_test(programs.all LONG CHIPS ${R600CL_ALL_CHIPS} COMMAND ${programs} --gtest_filter=-Hang*)
