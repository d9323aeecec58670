r600cl_test(pool SOURCES model_test.cpp USES r600cl_pool)

r600cl_test_program(placement_test SOURCES placement_test.cpp USES r600cl_harness r600cl_gpu)
r600cl_card_test(placement CHIPS palm aruba COMMAND $<TARGET_FILE:placement_test>)

r600cl_test_program(memory_test SOURCES memory_test.cpp USES r600cl_harness r600cl_ioctl_tap)
set(memory $<TARGET_FILE:memory_test>)
r600cl_card_test(memory CHIPS cedar COMMAND ${memory} --gtest_filter=-Long*)
r600cl_card_test(memory CHIPS palm COMMAND ${memory} --gtest_filter=FullMemory*:*SlabsBack)
r600cl_card_test(memory.all LONG CHIPS cedar cypress sumo cayman aruba COMMAND ${memory})
