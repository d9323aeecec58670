r600cl_benchmark(growth)
