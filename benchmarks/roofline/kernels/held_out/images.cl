// The shift at which each 8x8 block best matches the previous frame, which has a margin of `reach`.
kernel void block_match(global const uchar* frame, global const uchar* previous,
                        global char2* motion, int rows, int columns, int reach) {
  int bx = get_global_id(0), by = get_global_id(1);
  if (bx >= columns / 8 || by >= rows / 8) return;
  int pitch = columns + 2 * reach;
  int least = INT_MAX;
  char2 best = 0;
  for (int dy = -reach; dy <= reach; dy++) {
    for (int dx = -reach; dx <= reach; dx++) {
      int cost = 0;
      for (int y = 8 * by; y < 8 * by + 8; y++)
        for (int x = 8 * bx; x < 8 * bx + 8; x++)
          cost += abs(frame[y * columns + x] - previous[(y + dy + reach) * pitch + x + dx + reach]);
      if (cost < least) {
        least = cost;
        best = (char2)((char)dx, (char)dy);
      }
    }
  }
  motion[by * (columns / 8) + bx] = best;
}

// A 5x5 blur that keeps edges: a neighbour weighs less the more its brightness differs.
kernel void bilateral(global const uchar* in, global uchar* out, int rows, int columns,
                      float by_distance, float by_contrast) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= columns || y >= rows) return;
  float centre = in[y * columns + x];
  float sum = 0, weights = 0;
  for (int dy = -2; dy <= 2; dy++) {
    for (int dx = -2; dx <= 2; dx++) {
      float value = in[clamp(y + dy, 0, rows - 1) * columns + clamp(x + dx, 0, columns - 1)];
      float contrast = value - centre;
      float weight = exp(-by_distance * (dx * dx + dy * dy) - by_contrast * contrast * contrast);
      sum += weight * value;
      weights += weight;
    }
  }
  out[y * columns + x] = (uchar)(sum / weights + 0.5f);
}

// JPEG's cosine transform, a work-group to a block: along the rows, then down the columns.
kernel void dct_8x8(global const uchar* in, global float* out, constant float* basis, int columns) {
  local float block[8][8], half_done[8][8];
  int x = get_local_id(0), y = get_local_id(1);
  int at = get_global_id(1) * columns + get_global_id(0);
  block[y][x] = in[at] - 128;
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
  for (int k = 0; k < 8; k++) sum += basis[8 * x + k] * block[y][k];
  half_done[y][x] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int k = 0; k < 8; k++) sum += basis[8 * y + k] * half_done[k][x];
  out[at] = sum;
}

// RGB from a sensor's RGGB mosaic, by bilinear interpolation. The border is left as it is.
kernel void demosaic(global const ushort* raw, global ushort* rgb, int rows, int columns) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x < 1 || y < 1 || x >= columns - 1 || y >= rows - 1) return;
  int at = y * columns + x;
  int beside = raw[at - 1] + raw[at + 1];
  int upright = raw[at - columns] + raw[at + columns];
  int red, green, blue;
  if (x % 2 == y % 2) {
    int corners = raw[at - columns - 1] + raw[at - columns + 1] + raw[at + columns - 1] +
                  raw[at + columns + 1];
    green = (beside + upright) / 4;
    red = y % 2 == 0 ? raw[at] : corners / 4;
    blue = y % 2 == 0 ? corners / 4 : raw[at];
  } else {
    green = raw[at];
    red = (y % 2 == 0 ? beside : upright) / 2;
    blue = (y % 2 == 0 ? upright : beside) / 2;
  }
  rgb[3 * at] = red;
  rgb[3 * at + 1] = green;
  rgb[3 * at + 2] = blue;
}

// How many steps each point's orbit stays within a radius of 2.
kernel void mandelbrot(global int* steps, int rows, int columns, float left, float top, float pixel,
                       int limit) {
  int column = get_global_id(0), row = get_global_id(1);
  if (column >= columns || row >= rows) return;
  float cx = left + column * pixel, cy = top + row * pixel;
  float x = 0, y = 0;
  int n = 0;
  while (n < limit && x * x + y * y <= 4) {
    float next_x = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = next_x;
    n++;
  }
  steps[row * columns + column] = n;
}
