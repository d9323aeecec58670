add_test(NAME docs.references COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/references_test.py)

add_test(NAME docs.tour COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tour_test.py ${PROJECT_BINARY_DIR})
set_tests_properties(docs.tour PROPERTIES LABELS outside)
