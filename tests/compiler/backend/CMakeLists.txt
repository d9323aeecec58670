# Apart, so that it can use LLVM's precompiled headers.
r600cl_library(import_text FOLDERS llvm USES r600cl_backend HEADERS r600cl_llvm_headers)

r600cl_test_program(backend_test USES r600cl_import_text r600cl_test_ir)
add_test(NAME backend COMMAND backend_test --gtest_filter=-Long*)
add_test(NAME backend.long COMMAND backend_test --gtest_filter=Long*)
set_tests_properties(backend.long PROPERTIES LABELS long)

r600cl_fuzzer(ir USES r600cl_backend_passes)
