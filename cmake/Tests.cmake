# How tests, fuzz targets and benchmarks are declared. Tests labelled `long` run only with --all.

if(NOT (CMAKE_CXX_COMPILER_ID STREQUAL Clang AND R600CL_SIMULATOR AND R600CL_LLVM_BACKEND))
  message(FATAL_ERROR "The tests need Clang, R600CL_SIMULATOR and R600CL_LLVM_BACKEND: see scripts/test.")
endif()
find_package(GTest REQUIRED)

r600cl_precompile(r600cl_test_headers gmock/gmock.h gtest/gtest.h)
target_link_libraries(r600cl_test_headers PUBLIC GTest::gmock)
target_compile_options(r600cl_test_headers PRIVATE -O0)

set(R600CL_ALL_CHIPS cedar redwood juniper cypress hemlock palm sumo sumo2 barts turks caicos cayman aruba)
# Every loop reads the clock, and a work-group gets about a thousand cycles at a time.
set(R600CL_PREEMPT_OFTEN R600CL_SKIP=find_short_loops R600CL_QUANTUM_MS=0.0015)
set(R600CL_ON_CARD ${PROJECT_SOURCE_DIR}/tests/harness/on-card ${PROJECT_BINARY_DIR})

# r600cl_test_program(NAME [SOURCES file...] [USES target...]): build/tests/NAME, by default of all
# the .cpp files in this folder. Unoptimised, as compiling a test takes longer than running it.
function(r600cl_test_program name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  if(NOT arg_SOURCES)
    r600cl_sources(arg_SOURCES)
    list(FILTER arg_SOURCES EXCLUDE REGEX "/fuzz[^/]*$")
  endif()
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_USES} r600cl_test_files GTest::gmock_main)
  target_precompile_headers(${name} REUSE_FROM r600cl_test_headers)
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endfunction()

# r600cl_python_program(PATH SCRIPT): build/PATH, which runs a script of this folder with the build as
# its first argument. The script and its children can import the package `benchmarks`.
function(r600cl_python_program path script)
  set(python "env PYTHONPATH='${PROJECT_SOURCE_DIR}' /usr/bin/python3 -B")
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/${path}
       CONTENT "#!/bin/sh\nexec ${python} '${CMAKE_CURRENT_SOURCE_DIR}/${script}' '${PROJECT_BINARY_DIR}' \"$@\"\n"
       FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

# r600cl_test(NAME [SOURCES file...] [USES target...]): a GoogleTest program NAME_test, run as it is.
function(r600cl_test name)
  r600cl_test_program(${name}_test ${ARGN})
  add_test(NAME ${name} COMMAND ${name}_test)
endfunction()

# r600cl_card_test(NAME [LONG] [OUTSIDE] CHIPS chip... [ENVIRONMENT name=value...] COMMAND word...):
# runs a command once for each chip, in strict mode, with Linux's checker reading every
# submission. OUTSIDE marks other people's programs, which cannot load a driver with sanitizers.
function(r600cl_card_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LONG;OUTSIDE" "" "CHIPS;ENVIRONMENT;COMMAND")
  foreach(chip IN LISTS arg_CHIPS)
    add_test(NAME ${name}.${chip} COMMAND ${R600CL_ON_CARD} ${chip} ${arg_COMMAND})
    set_tests_properties(${name}.${chip} PROPERTIES ENVIRONMENT "${arg_ENVIRONMENT}")
    if(arg_LONG)
      set_tests_properties(${name}.${chip} PROPERTIES LABELS long TIMEOUT 14400)
    endif()
    if(arg_OUTSIDE)
      set_property(TEST ${name}.${chip} APPEND PROPERTY LABELS outside)
    endif()
  endforeach()
endfunction()

# r600cl_guest_test(NAME [LONG] [AFTER_SHIM] CHIPS chip... [RADEON name=value...] [PROVOKES regex]
# [ENVIRONMENT name=value...] COMMAND word...): runs a command under Linux's own driver, once for each
# chip, as guest.NAME.CHIP. A warning in Linux's log fails it, but for those that it PROVOKES.
# AFTER_SHIM runs it first as shim.NAME.CHIP, which spares the slow guest from compiling.
function(r600cl_guest_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "LONG;AFTER_SHIM" PROVOKES "CHIPS;RADEON;ENVIRONMENT;COMMAND")
  list(JOIN arg_RADEON " " parameters)
  set(environment ${arg_ENVIRONMENT} "RADEON=${parameters}" "PROVOKES=${arg_PROVOKES}")
  foreach(chip IN LISTS arg_CHIPS)
    set(tests guest.${name}.${chip})
    add_test(NAME ${tests}
             COMMAND ${PROJECT_SOURCE_DIR}/tests/harness/in-guest ${PROJECT_BINARY_DIR} ${chip} ${arg_COMMAND})
    set_tests_properties(${tests} PROPERTIES FIXTURES_REQUIRED guest_image)
    if(arg_AFTER_SHIM)
      add_test(NAME shim.${name}.${chip} COMMAND ${R600CL_ON_CARD} ${chip} ${arg_COMMAND})
      set_tests_properties(${tests} PROPERTIES DEPENDS shim.${name}.${chip})
      list(APPEND tests shim.${name}.${chip})
    endif()
    set_tests_properties(${tests} PROPERTIES ENVIRONMENT "${environment}" LABELS outside)
    if(arg_LONG)
      set_tests_properties(${tests} PROPERTIES LABELS "long;outside" TIMEOUT 3600)
    endif()
  endforeach()
endfunction()

# r600cl_opencl_test(NAME [CHIPS chip...] [SOURCES file...] [USES target...]): a GoogleTest program
# NAME_test that uses the public API. Its suites named Long* are the long ones.
function(r600cl_opencl_test name)
  cmake_parse_arguments(arg "" "" "CHIPS;SOURCES;USES" ${ARGN})
  if(NOT arg_CHIPS)
    set(arg_CHIPS cedar cayman)
  endif()
  r600cl_test_program(${name}_test SOURCES ${arg_SOURCES} USES ${arg_USES} r600cl_harness)
  set(program $<TARGET_FILE:${name}_test>)
  r600cl_card_test(${name} CHIPS ${arg_CHIPS} COMMAND ${program} --gtest_filter=-Long*)
  r600cl_card_test(${name}.long LONG CHIPS ${arg_CHIPS} COMMAND ${program} --gtest_filter=Long*)
endfunction()

# r600cl_fuzzer(NAME [USES target...]): build/tests/fuzz_NAME, of fuzz_NAME.cpp, which defines
# LLVMFuzzerTestOneInput. The test replays the files in corpus/NAME; scripts/fuzz searches for more.
function(r600cl_fuzzer name)
  cmake_parse_arguments(arg "" "" USES ${ARGN})
  set(corpus ${CMAKE_CURRENT_SOURCE_DIR}/corpus/${name})
  add_executable(fuzz_${name} fuzz_${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE ${arg_USES})
  target_precompile_headers(fuzz_${name} REUSE_FROM r600cl_common_headers)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(fuzz_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  file(GLOB inputs CONFIGURE_DEPENDS ${corpus}/*)
  add_test(NAME corpus.${name} COMMAND fuzz_${name} -runs=0 ${inputs})
endfunction()

# r600cl_benchmark(NAME [SOURCES file...] [USES target...]): build/bench/NAME.
function(r600cl_benchmark name)
  cmake_parse_arguments(arg "" "" "SOURCES;USES" ${ARGN})
  if(NOT arg_SOURCES)
    r600cl_sources(arg_SOURCES)
  endif()
  add_executable(${name}_benchmark ${arg_SOURCES})
  target_link_libraries(${name}_benchmark PRIVATE ${arg_USES} r600cl_harness)
  target_precompile_headers(${name}_benchmark REUSE_FROM r600cl_common_headers)
  set_target_properties(${name}_benchmark PROPERTIES OUTPUT_NAME ${name}
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endfunction()
