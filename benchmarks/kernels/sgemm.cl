// C = A B, all in rows. Each work-item keeps 8 by 8 elements of C in registers. `depth` and `width`
// count float4s.

#define EACH_ROW(F) F(0) F(1) F(2) F(3) F(4) F(5) F(6) F(7)

#define CLEAR(r) float4 left##r = 0, right##r = 0;
#define ADD(r)                                                    \
  {                                                               \
    const float4 x = a[(row + r) * depth + k];                    \
    left##r = left##r + x.x * l0 + x.y * l1 + x.z * l2 + x.w * l3;   \
    right##r = right##r + x.x * r0 + x.y * r1 + x.z * r2 + x.w * r3; \
  }
#define STORE(r)                            \
  c[(row + r) * width + column] = left##r;  \
  c[(row + r) * width + column + 1] = right##r;

__kernel void sgemm(__global float4* c, __global const float4* a, __global const float4* b,
                    int depth, int width) {
  const int column = 2 * get_global_id(0), row = 8 * get_global_id(1);
  EACH_ROW(CLEAR)
  for (int k = 0; k < depth; ++k) {
    __global const float4* from = b + 4 * k * width + column;
    const float4 l0 = from[0], l1 = from[width], l2 = from[2 * width], l3 = from[3 * width];
    const float4 r0 = from[1], r1 = from[width + 1], r2 = from[2 * width + 1];
    const float4 r3 = from[3 * width + 1];
    EACH_ROW(ADD)
  }
  EACH_ROW(STORE)
}
