// One step of Gaussian elimination, in place, below and to the right of pivot k.
kernel void eliminate(global float* a, int n, int k) {
  int column = k + 1 + get_global_id(0), row = k + 1 + get_global_id(1);
  if (column >= n || row >= n) return;
  float factor = a[row * n + k] / a[k * n + k];
  a[row * n + column] -= factor * a[k * n + column];
}

#define UNKNOWNS 32

// The Thomas algorithm on each of many interleaved tridiagonal systems.
kernel void tridiagonal(global const float* lower, global const float* diagonal,
                        global const float* upper, global const float* right, global float* x,
                        int systems) {
  int system = get_global_id(0);
  if (system >= systems) return;
  float c[UNKNOWNS], d[UNKNOWNS];
  c[0] = upper[system] / diagonal[system];
  d[0] = right[system] / diagonal[system];
  for (int i = 1; i < UNKNOWNS; i++) {
    int at = i * systems + system;
    float pivot = diagonal[at] - lower[at] * c[i - 1];
    c[i] = upper[at] / pivot;
    d[i] = (right[at] - lower[at] * d[i - 1]) / pivot;
  }
  float value = 0;
  for (int i = UNKNOWNS - 1; i >= 0; i--) {
    value = d[i] - c[i] * value;
    x[i * systems + system] = value;
  }
}

// The inverse of each of many 3x3 matrices, from its cofactors.
kernel void invert_3x3(global const float* matrices, global float* inverses, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  global const float* m = matrices + 9 * i;
  float adjugate[9] = {
      m[4] * m[8] - m[5] * m[7], m[2] * m[7] - m[1] * m[8], m[1] * m[5] - m[2] * m[4],
      m[5] * m[6] - m[3] * m[8], m[0] * m[8] - m[2] * m[6], m[2] * m[3] - m[0] * m[5],
      m[3] * m[7] - m[4] * m[6], m[1] * m[6] - m[0] * m[7], m[0] * m[4] - m[1] * m[3],
  };
  float scale = 1 / (m[0] * adjugate[0] + m[1] * adjugate[3] + m[2] * adjugate[6]);
  for (int k = 0; k < 9; k++) inverses[9 * i + k] = scale * adjugate[k];
}
