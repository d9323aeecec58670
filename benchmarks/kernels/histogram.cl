// Each work-group of 256 counts the values of its share of the bytes.
__kernel void histogram(__global uint* counts, __global const uint* words, uint word_count) {
  __local uint bins[256];
  const uint id = get_local_id(0);
  bins[id] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (uint i = get_global_id(0); i < word_count; i += get_global_size(0)) {
    const uint word = words[i];
    atomic_add(&bins[word & 255], 1);
    atomic_add(&bins[word >> 8 & 255], 1);
    atomic_add(&bins[word >> 16 & 255], 1);
    atomic_add(&bins[word >> 24], 1);
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  counts[get_global_id(0)] = bins[id];
}
