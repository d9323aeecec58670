# The compiler without a device: options, source files, binaries, the cache, the worker and the IR.
r600cl_test_program(compiler_test USES r600cl_compiler_client)
add_dependencies(compiler_test r600cl-compiler r600cl)
add_test(NAME compiler COMMAND compiler_test --gtest_filter=-Long*)
add_test(NAME compiler.long COMMAND compiler_test --gtest_filter=Long*)
set_tests_properties(compiler.long PROPERTIES LABELS long)

r600cl_fuzzer(binary USES r600cl_compiler_binary)
r600cl_fuzzer(options USES r600cl_compiler_protocol)

r600cl_add_folders(*)
