// One step of heat flow on a grid whose edge is fixed.
__kernel void stencil(__global float* out, __global const float* in, int width, int height) {
  const int x = get_global_id(0), y = get_global_id(1);
  const int at = y * width + x;
  float heat = in[at];
  if (x > 0 && y > 0 && x < width - 1 && y < height - 1) {
    heat = 0.5f * heat + 0.125f * (in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
  }
  out[at] = heat;
}
