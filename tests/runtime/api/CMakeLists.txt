# Most tests use the first card; those of several devices use both.
r600cl_opencl_test(api CHIPS cedar,cayman cayman,palm USES r600cl_ioctl_tap ${CMAKE_DL_LIBS})
r600cl_card_test(api.twins CHIPS hemlock COMMAND $<TARGET_FILE:api_test> --gtest_filter=Devices.*)

r600cl_card_test(api.piglit OUTSIDE CHIPS cedar cayman COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/piglit)
