"""The benchmarks that are in Python. r600cl_python_program, in cmake/Tests.cmake, starts them."""
