# What the programs that run random kernels share.
find_package(ZLIB REQUIRED)
r600cl_library(seeds USES r600cl_harness ZLIB::ZLIB)
