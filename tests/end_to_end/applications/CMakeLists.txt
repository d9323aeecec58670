# Unmodified programs from Debian's packages.
set(here ${CMAKE_CURRENT_SOURCE_DIR})

r600cl_test_program(clients_test SOURCES clients_test.cpp)
r600cl_card_test(clients OUTSIDE CHIPS cedar COMMAND $<TARGET_FILE:clients_test> --gtest_filter=-Long*)
r600cl_card_test(clpeak LONG OUTSIDE CHIPS cedar COMMAND $<TARGET_FILE:clients_test> --gtest_filter=Long*)

# Mesa shares the simulated card, and its streams and code do not pass strict mode.
r600cl_test_program(coexistence_test SOURCES coexistence_test.cpp USES r600cl_harness)
r600cl_card_test(coexistence OUTSIDE CHIPS cedar ENVIRONMENT R600CL_SIM_STRICT=0
                 COMMAND $<TARGET_FILE:coexistence_test>)

add_library(call_log MODULE call_log.cpp)
set(opencv ${here}/opencv_test.py $<TARGET_FILE:call_log>)
r600cl_card_test(opencv OUTSIDE CHIPS cedar COMMAND ${opencv} add_regions sum bgr2hsv warp_affine median_3
                 histogram gemm dft fast brute_force lucas_kanade)
r600cl_card_test(opencv OUTSIDE CHIPS cayman COMMAND ${opencv} --binary-cache absdiff min_max_loc blur mog2)
r600cl_card_test(opencv.all LONG OUTSIDE CHIPS cedar cayman COMMAND ${opencv} --binary-cache)
r600cl_card_test(opencv.doubles OUTSIDE CHIPS cypress COMMAND ${opencv} divide_64f log_64f sum_64f gemm_64f)

set(libraries ${here}/double_libraries_test.py)
r600cl_card_test(double_libraries OUTSIDE CHIPS cypress COMMAND ${libraries} -k nrm2 -k one_dimension)
r600cl_card_test(double_libraries.all LONG OUTSIDE CHIPS cypress cayman COMMAND ${libraries})

r600cl_card_test(libreoffice LONG OUTSIDE CHIPS cypress cayman
                 COMMAND ${here}/libreoffice_test.py $<TARGET_FILE:call_log>)

r600cl_card_test(pyopencl OUTSIDE CHIPS cedar COMMAND ${here}/pyopencl_test.py -k reductions -k images)
r600cl_card_test(pyopencl.all LONG OUTSIDE CHIPS cedar cayman COMMAND ${here}/pyopencl_test.py)

r600cl_card_test(ffmpeg OUTSIDE CHIPS cedar COMMAND ${here}/ffmpeg_test.py convolution overlay)
r600cl_card_test(ffmpeg.all LONG OUTSIDE CHIPS cedar cayman COMMAND ${here}/ffmpeg_test.py)

r600cl_card_test(hashcat OUTSIDE CHIPS cypress palm COMMAND ${here}/hashcat_test.py md5)
r600cl_card_test(hashcat.all LONG OUTSIDE CHIPS cypress cayman COMMAND ${here}/hashcat_test.py)

r600cl_card_test(darktable LONG OUTSIDE CHIPS cypress cayman COMMAND ${here}/darktable_test.py)

r600cl_test_program(bindings_test SOURCES bindings_test.cpp USES r600cl_harness)
r600cl_card_test(bindings CHIPS cedar COMMAND $<TARGET_FILE:bindings_test>)
