__kernel void saxpy(__global float* z, __global const float* x, __global const float* y, float a,
                    int count) {
  const int i = get_global_id(0);
  if (i < count) z[i] = a * x[i] + y[i];
}
