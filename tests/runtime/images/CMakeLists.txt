r600cl_opencl_test(texture)
