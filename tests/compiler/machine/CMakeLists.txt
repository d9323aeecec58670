r600cl_test_program(machine_test USES r600cl_backend_machine r600cl_test_ir)
add_test(NAME machine COMMAND machine_test --gtest_filter=-Long*)
add_test(NAME machine.long COMMAND machine_test --gtest_filter=Long*)
set_tests_properties(machine.long PROPERTIES LABELS long TIMEOUT 14400)
