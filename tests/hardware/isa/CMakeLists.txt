r600cl_test(isa USES r600cl_hardware)
r600cl_fuzzer(disassembler USES r600cl_hardware)
