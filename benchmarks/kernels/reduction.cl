// Each work-group adds up its share of the input: first in strides, then as a tree.
__kernel void reduction(__global uint* sums, __global const uint* in, uint count,
                        __local uint* tree) {
  const uint id = get_local_id(0);
  uint sum = 0;
  for (uint i = get_global_id(0); i < count; i += get_global_size(0)) sum += in[i];
  tree[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint step = get_local_size(0) / 2; step > 0; step /= 2) {
    if (id < step) tree[id] += tree[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (id == 0) sums[get_group_id(0)] = tree[0];
}
