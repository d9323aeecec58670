r600cl_benchmark(builds)
