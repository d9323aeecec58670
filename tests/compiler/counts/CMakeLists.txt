r600cl_python_program(tests/counts counts_test.py)
foreach(chip cypress cayman)
  add_test(NAME counts.${chip} COMMAND ${PROJECT_BINARY_DIR}/tests/counts ${chip})
  set_tests_properties(counts.${chip} PROPERTIES LABELS outside)
endforeach()

r600cl_card_test(workloads LONG CHIPS cedar cypress cayman COMMAND $<TARGET_FILE:run_workloads>)
