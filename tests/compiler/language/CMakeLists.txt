# What the front end and our built-in functions must get right, run on a device.
r600cl_test_program(language_test USES r600cl_harness)
r600cl_card_test(language CHIPS cedar cayman COMMAND $<TARGET_FILE:language_test>)
