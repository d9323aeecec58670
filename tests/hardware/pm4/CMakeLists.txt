r600cl_test(pm4 USES r600cl_hardware)
