// Sorts each 512 keys, in local memory.
#define SIZE 512

__kernel void bitonic(__global uint* out, __global const uint* in) {
  __local uint keys[SIZE];
  const uint id = get_local_id(0), first = get_group_id(0) * SIZE + id;
  keys[id] = in[first];
  keys[id + SIZE / 2] = in[first + SIZE / 2];
  for (uint run = 2; run <= SIZE; run *= 2) {
    const bool ascending = (id & run / 2) == 0;
    for (uint stride = run / 2; stride > 0; stride /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const uint at = 2 * id - (id & (stride - 1));
      const uint a = keys[at], b = keys[at + stride];
      if ((a > b) == ascending) {
        keys[at] = b;
        keys[at + stride] = a;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first] = keys[id];
  out[first + SIZE / 2] = keys[id + SIZE / 2];
}
