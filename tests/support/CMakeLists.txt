r600cl_test(support USES r600cl_support)
