constant int kAlongX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
constant int kAlongY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
constant float kWeights[9] = {4.0f / 9,  1.0f / 9,  1.0f / 9,  1.0f / 9, 1.0f / 9,
                              1.0f / 36, 1.0f / 36, 1.0f / 36, 1.0f / 36};

// One step of a D2Q9 lattice Boltzmann fluid on a torus: streaming, then collision.
kernel void boltzmann(global const float* in, global float* out, int rows, int columns,
                      float relaxation) {
  int x = get_global_id(0), y = get_global_id(1);
  if (x >= columns || y >= rows) return;
  float f[9], density = 0, ux = 0, uy = 0;
  for (int k = 0; k < 9; k++) {
    int from_x = (x - kAlongX[k] + columns) % columns, from_y = (y - kAlongY[k] + rows) % rows;
    f[k] = in[(k * rows + from_y) * columns + from_x];
    density += f[k];
    ux += kAlongX[k] * f[k];
    uy += kAlongY[k] * f[k];
  }
  ux /= density;
  uy /= density;
  for (int k = 0; k < 9; k++) {
    float along = kAlongX[k] * ux + kAlongY[k] * uy;
    float balanced =
        kWeights[k] * density * (1 + 3 * along + 4.5f * along * along - 1.5f * (ux * ux + uy * uy));
    out[(k * rows + y) * columns + x] = f[k] + relaxation * (balanced - f[k]);
  }
}

// The Lennard-Jones force on each atom from those of its listed neighbours within the cut-off.
kernel void lennard_jones(global const float4* places, global const int* neighbours,
                          global float4* forces, int atoms, int listed, float cut_off_squared) {
  int atom = get_global_id(0);
  if (atom >= atoms) return;
  float4 here = places[atom];
  float fx = 0, fy = 0, fz = 0;
  for (int k = 0; k < listed; k++) {
    float4 there = places[neighbours[k * atoms + atom]];
    float dx = here.x - there.x, dy = here.y - there.y, dz = here.z - there.z;
    float square = dx * dx + dy * dy + dz * dz;
    if (square < cut_off_squared) {
      float inverse = 1 / square;
      float sixth = inverse * inverse * inverse;
      float push = inverse * sixth * (48 * sixth - 24);
      fx += push * dx;
      fy += push * dy;
      fz += push * dz;
    }
  }
  forces[atom] = (float4)(fx, fy, fz, 0);
}
