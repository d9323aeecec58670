// Scores become probabilities, a work-group to a row. Less the largest, no score overflows.
kernel void softmax(global const float* in, global float* out, local float* partial, int columns) {
  int id = get_local_id(0), size = get_local_size(0);
  in += get_group_id(0) * columns;
  out += get_group_id(0) * columns;

  float largest = -INFINITY;
  for (int i = id; i < columns; i += size) largest = fmax(largest, in[i]);
  partial[id] = largest;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = size / 2; step > 0; step /= 2) {
    if (id < step) partial[id] = fmax(partial[id], partial[id + step]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  largest = partial[0];
  barrier(CLK_LOCAL_MEM_FENCE);

  float sum = 0;
  for (int i = id; i < columns; i += size) sum += exp(in[i] - largest);
  partial[id] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int step = size / 2; step > 0; step /= 2) {
    if (id < step) partial[id] += partial[id + step];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = id; i < columns; i += size) out[i] = exp(in[i] - largest) / partial[0];
}

// The largest of each 3x3 window, at a stride of 2, in planes of 8-bit activations.
kernel void max_pool(global const char* in, global char* out, int side) {
  int x = get_global_id(0), y = get_global_id(1), plane = get_global_id(2);
  if (x >= side || y >= side) return;
  int in_side = 2 * side + 1;
  char largest = CHAR_MIN;
  for (int dy = 0; dy < 3; dy++)
    for (int dx = 0; dx < 3; dx++)
      largest = max(largest, in[(plane * in_side + 2 * y + dy) * in_side + 2 * x + dx]);
  out[(plane * side + y) * side + x] = largest;
}

// A layer of 3x3 filters over all input planes, with a bias and a ReLU.
kernel void conv_layer(global const float* in, global const float* weights,
                       global const float* biases, global float* out, int side, int planes) {
  int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
  if (x >= side || y >= side) return;
  int in_side = side + 2;
  float sum = biases[filter];
  for (int plane = 0; plane < planes; plane++)
    for (int dy = 0; dy < 3; dy++)
      for (int dx = 0; dx < 3; dx++)
        sum += weights[((filter * planes + plane) * 3 + dy) * 3 + dx] *
               in[(plane * in_side + y + dy) * in_side + x + dx];
  out[(filter * side + y) * side + x] = fmax(sum, 0.0f);
}
