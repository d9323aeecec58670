// How many steps each point stays within the circle of radius 2.
__kernel void mandelbrot(__global uint* steps, float step_x, float step_y, uint limit) {
  const uint column = get_global_id(0), row = get_global_id(1);
  const float cx = column * step_x - 2.0f, cy = row * step_y - 1.25f;
  float x = 0, y = 0;
  uint count = 0;
  while (count < limit && x * x + y * y <= 4.0f) {
    const float next = x * x - y * y + cx;
    y = 2.0f * x * y + cy;
    x = next;
    ++count;
  }
  steps[row * get_global_size(0) + column] = count;
}
