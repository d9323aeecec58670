// Each work-group sorts its keys in local memory, with a bitonic network.
kernel void bitonic_sort(global const uint* in, global uint* out, local uint* keys, int n) {
  int i = get_global_id(0), id = get_local_id(0), size = get_local_size(0);
  keys[id] = i < n ? in[i] : UINT_MAX;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int run = 2; run <= size; run *= 2) {
    for (int gap = run / 2; gap > 0; gap /= 2) {
      int partner = id ^ gap;
      if (partner > id) {
        uint a = keys[id], b = keys[partner];
        bool rising = (id & run) == 0;
        if ((a > b) == rising) {
          keys[id] = b;
          keys[partner] = a;
        }
      }
      barrier(CLK_LOCAL_MEM_FENCE);
    }
  }
  if (i < n) out[i] = keys[id];
}

// For each query, the first place in the sorted keys that holds nothing smaller.
kernel void binary_search(global const int* keys, global const int* queries, global int* places,
                          int key_count, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int query = queries[i];
  int low = 0, high = key_count;
  while (low < high) {
    int middle = (low + high) / 2;
    if (keys[middle] < query)
      low = middle + 1;
    else
      high = middle;
  }
  places[i] = low;
}
