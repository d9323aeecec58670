r600cl_test(guest_file SOURCES file_test.cpp ${PROJECT_SOURCE_DIR}/simulator/guest/file.cpp)
