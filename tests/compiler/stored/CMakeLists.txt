r600cl_test_program(stored_test USES r600cl_harness)
r600cl_card_test(stored CHIPS cedar,cayman COMMAND $<TARGET_FILE:stored_test>)
