foreach(chip cypress cayman)
  add_test(NAME counts.${chip}
           COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/counts_test.py ${PROJECT_BINARY_DIR} ${chip})
  set_tests_properties(counts.${chip} PROPERTIES LABELS outside)
endforeach()

r600cl_card_test(workloads LONG CHIPS cedar cypress cayman COMMAND $<TARGET_FILE:run_workloads>)
