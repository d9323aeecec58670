# What the driver does for particular chips, through the public API.
r600cl_test_program(quirks_test USES r600cl_harness)
set(quirks $<TARGET_FILE:quirks_test>)
r600cl_card_test(quirks CHIPS palm cayman COMMAND ${quirks} --gtest_filter=-Faulty*)
r600cl_card_test(quirks.faulty CHIPS palm ENVIRONMENT R600CL_SIM_FAULTS=compare-exchange
                 COMMAND ${quirks} --gtest_filter=Faulty*)
