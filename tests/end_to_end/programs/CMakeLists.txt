# Whole programs through the public API: hard kernels, and the failures of earlier drivers.
find_package(ZLIB REQUIRED)
r600cl_test_program(programs_test USES r600cl_harness ZLIB::ZLIB)
set(programs $<TARGET_FILE:programs_test>)

r600cl_card_test(programs CHIPS cedar cypress cayman COMMAND ${programs} --gtest_filter=-Long*:Hang*:Lenient*:PoCL*)
r600cl_card_test(programs.hang CHIPS cedar ENVIRONMENT R600CL_GROUP_SECONDS=0.05
                 COMMAND ${programs} --gtest_filter=Hang*)
r600cl_card_test(programs.all LONG CHIPS ${R600CL_ALL_CHIPS} COMMAND ${programs} --gtest_filter=-Hang*:Lenient*:PoCL*)

set(lenient R600CL_SIM_ALLOW=divergent-barrier)
r600cl_card_test(programs.early_exit CHIPS cedar cayman ENVIRONMENT ${lenient}
                 COMMAND ${programs} --gtest_filter=Lenient*)
r600cl_card_test(programs.early_exit.preempted CHIPS cedar cayman
                 ENVIRONMENT ${lenient} ${R600CL_PREEMPT_OFTEN} COMMAND ${programs} --gtest_filter=Lenient*)
r600cl_card_test(programs.preempted CHIPS cypress ENVIRONMENT ${R600CL_PREEMPT_OFTEN}
                 COMMAND ${programs} --gtest_filter=OwnBackEndLocks*:*Waits*:*EarlyExit.That*:HardKernel*)

# LLVM divides rightly only if the integer reciprocal never errs upwards, stores 16 bytes at any
# multiple of 4, and trusts CEDAR's seventh ALU_PUSH_BEFORE, which Mesa does not. Cards may allow all
# three; our own code counts on none. It takes 14 s to crash on private_bytes.
set(llvm CHIPS cedar
    ENVIRONMENT R600CL_BACKEND=llvm R600CL_SIM_APPROXIMATION=low R600CL_SIM_ALLOW=unaligned,push-erratum)
r600cl_card_test(programs.llvm ${llvm}
                 COMMAND ${programs} --gtest_filter=-Long*:Hang*:Lenient*:PoCL*:OwnBackEnd*:*/private_bytes)
r600cl_card_test(programs.llvm.long LONG ${llvm} COMMAND ${programs} --gtest_filter=*/private_bytes)

add_test(NAME programs.checksums COMMAND ${programs} --gtest_filter=PoCL*)
set_tests_properties(programs.checksums PROPERTIES LABELS outside ENVIRONMENT
    "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd;XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/tests/other-caches")

r600cl_card_test(programs.pyrit OUTSIDE CHIPS cedar
                 COMMAND ${PROJECT_SOURCE_DIR}/tests/end_to_end/piglit/run.py pyrit-wpa-psk)

add_test(NAME programs.libraries COMMAND ldd $<TARGET_FILE:r600cl_driver>)
set_tests_properties(programs.libraries PROPERTIES PASS_REGULAR_EXPRESSION "libdrm\\.so"
                     FAIL_REGULAR_EXPRESSION "LLVM;clang;Mesa;gallium;r600cl-sim")
