// The iterations of PBKDF2-HMAC-SHA1. A record holds the inner state, the outer state and U1.

typedef struct {
  uint h[5];
} Digest;

// Hashes the last block of a message that is 64 bytes and then a digest.
Digest finish(Digest state, Digest message) {
  uint w[16] = {message.h[0], message.h[1], message.h[2], message.h[3], message.h[4], 0x80000000};
  w[15] = (64 + 20) * 8;
  uint a = state.h[0], b = state.h[1], c = state.h[2], d = state.h[3], e = state.h[4];
#pragma unroll
  for (int i = 0; i < 80; ++i) {
    if (i >= 16) {
      w[i & 15] = rotate(w[(i - 3) & 15] ^ w[(i - 8) & 15] ^ w[(i - 14) & 15] ^ w[i & 15], 1u);
    }
    const uint f = i < 20   ? ((b & c) | (~b & d)) + 0x5A827999
                   : i < 40 ? (b ^ c ^ d) + 0x6ED9EBA1
                   : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC
                            : (b ^ c ^ d) + 0xCA62C1D6;
    const uint next = rotate(a, 5u) + f + e + w[i & 15];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = next;
  }
  const Digest sum = {
      {state.h[0] + a, state.h[1] + b, state.h[2] + c, state.h[3] + d, state.h[4] + e}};
  return sum;
}

__kernel void pbkdf2(__global Digest* keys, __global const Digest* records, uint iterations) {
  const size_t id = get_global_id(0);
  const Digest inner = records[3 * id], outer = records[3 * id + 1];
  Digest u = records[3 * id + 2], key = u;
  for (uint i = 0; i < iterations; ++i) {
    u = finish(outer, finish(inner, u));
    for (int j = 0; j < 5; ++j) key.h[j] ^= u.h[j];
  }
  keys[id] = key;
}
