r600cl_opencl_test(math)

# The run above puts each of the hardware's approximations anywhere within its bounds.
foreach(extreme low high)
  set(run CHIPS cedar cayman ENVIRONMENT R600CL_SIM_APPROXIMATION=${extreme} COMMAND $<TARGET_FILE:math_test>)
  r600cl_card_test(math.${extreme} ${run} --gtest_filter=Accuracy*:ExactResults*)
  r600cl_card_test(math.${extreme}.long LONG ${run} --gtest_filter=LongAccuracy*)
endforeach()
