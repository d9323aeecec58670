// Transforms of 256 points by work-groups of 64: four Stockham passes of radix 4 in local memory.
// turns[k] is exp(-2 pi i k / 256).
#define SIZE 256

float2 times(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

__kernel void fft(__global float2* out, __global const float2* in, __global const float2* turns) {
  __local float2 points[SIZE];
  const uint id = get_local_id(0), first = get_group_id(0) * SIZE + id;
  float2 a = in[first], b = in[first + 64], c = in[first + 128], d = in[first + 192];
  for (uint done = 1, step = 64; done < SIZE; done *= 4, step /= 4) {
    const uint k = id & (done - 1);
    b = times(b, turns[k * step]);
    c = times(c, turns[2 * k * step]);
    d = times(d, turns[3 * k * step]);
    const float2 even = a + c, odd = b + d, p = a - c, q = (float2)(b.y - d.y, d.x - b.x);
    const uint to = 4 * (id - k) + k;
    points[to] = even + odd;
    points[to + done] = p + q;
    points[to + 2 * done] = even - odd;
    points[to + 3 * done] = p - q;
    barrier(CLK_LOCAL_MEM_FENCE);
    a = points[id], b = points[id + 64], c = points[id + 128], d = points[id + 192];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[first] = a, out[first + 64] = b, out[first + 128] = c, out[first + 192] = d;
}
