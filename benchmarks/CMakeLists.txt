r600cl_add_folders(*)
