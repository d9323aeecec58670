r600cl_test(family USES r600cl_hardware)

r600cl_add_folders(*)
