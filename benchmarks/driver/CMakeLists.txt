r600cl_benchmark(driver USES r600cl_ioctl_tap)
