#define POINTS 256

// A radix-2 Fourier transform in local memory: a work-group to a signal, an item to a butterfly.
kernel void fft(global const float2* in, global float2* out, global const float2* twiddles) {
  local float2 data[POINTS];
  int id = get_local_id(0), first = get_group_id(0) * POINTS;
  for (int i = id; i < POINTS; i += POINTS / 2) {
    int reversed = 0;
    for (int bit = 1; bit < POINTS; bit *= 2) reversed = 2 * reversed + ((i & bit) != 0);
    data[reversed] = in[first + i];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int span = 1; span < POINTS; span *= 2) {
    int k = id & (span - 1);
    int low = 2 * (id - k) + k;
    float2 w = twiddles[k * (POINTS / 2 / span)];
    float2 a = data[low], b = data[low + span];
    float2 turned = (float2)(w.x * b.x - w.y * b.y, w.x * b.y + w.y * b.x);
    data[low] = a + turned;
    data[low + span] = a - turned;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int i = id; i < POINTS; i += POINTS / 2) out[first + i] = data[i];
}

// A recursive filter of second order on each of many interleaved channels.
kernel void biquad(global const float* in, global float* out, int samples, int channels, float b0,
                   float b1, float b2, float a1, float a2) {
  int channel = get_global_id(0);
  if (channel >= channels) return;
  float x1 = 0, x2 = 0, y1 = 0, y2 = 0;
  for (int t = 0; t < samples; t++) {
    float x = in[t * channels + channel];
    float y = b0 * x + b1 * x1 + b2 * x2 - a1 * y1 - a2 * y2;
    out[t * channels + channel] = y;
    x2 = x1;
    x1 = x;
    y2 = y1;
    y1 = y;
  }
}

// Telephony's mu-law: 16 bits of sound become a sign, an exponent and four bits of mantissa.
kernel void mu_law(global const short* in, global uchar* out, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  int level = in[i], sign = 0;
  if (level < 0) {
    level = -level;
    sign = 0x80;
  }
  level = min(level + 132, 32767);
  int exponent = 0;
  while (level >= (256 << exponent)) exponent++;
  int mantissa = (level >> (exponent + 3)) & 15;
  out[i] = ~(sign | (exponent << 4) | mantissa);
}
