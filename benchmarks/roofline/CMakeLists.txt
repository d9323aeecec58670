add_executable(chip_peaks chip_peaks.cpp)
target_link_libraries(chip_peaks PRIVATE r600cl_hardware)

r600cl_python_program(bench/roofline table.py)
