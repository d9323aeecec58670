r600cl_library(backend_machine FOLDERS . code emit optimise registers schedule validate
               USES r600cl_backend_ir)
