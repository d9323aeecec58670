// Exclusive prefix sums of each 512 elements, up a tree and down again.
#define SIZE 512

__kernel void scan(__global uint* out, __global const uint* in) {
  __local uint tree[SIZE];
  const uint id = get_local_id(0), first = 2 * get_global_id(0);
  tree[2 * id] = in[first];
  tree[2 * id + 1] = in[first + 1];
  uint stride = 1;
  for (uint busy = SIZE / 2; busy > 0; busy /= 2, stride *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < busy) tree[stride * (2 * id + 2) - 1] += tree[stride * (2 * id + 1) - 1];
  }
  if (id == 0) tree[SIZE - 1] = 0;
  for (uint busy = 1; busy < SIZE; busy *= 2) {
    stride /= 2;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (id < busy) {
      const uint left = stride * (2 * id + 1) - 1, right = left + stride;
      const uint before = tree[left];
      tree[left] = tree[right];
      tree[right] += before;
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  out[first] = tree[2 * id];
  out[first + 1] = tree[2 * id + 1];
}
