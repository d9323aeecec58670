r600cl_test(tool USES r600cl_harness)
