// WPA's pairwise master key: PBKDF2 with HMAC-SHA1, 4096 iterations and 32 bytes of output.
// The host hashes the padded passphrase and does the first iteration; a work-item does the rest.

typedef struct {
  uint a, b, c, d, e;
} Digest;

typedef struct {
  Digest inner, outer;  // SHA-1's state after each of HMAC's two key blocks
  Digest first[2];      // the first iteration of each of the key's two parts
} Seed;

// Goes on from `state` with a block that holds `message` and its padding. The digest replaces it.
void hash_digest(Digest state, Digest* message) {
  uint w[16] = {message->a, message->b, message->c, message->d, message->e, 0x80000000u};
  w[15] = (64 + 20) * 8;
  uint a = state.a, b = state.b, c = state.c, d = state.d, e = state.e;
#pragma unroll
  for (int t = 0; t < 80; t++) {
    if (t >= 16) {
      w[t & 15] = rotate(w[(t - 3) & 15] ^ w[(t - 8) & 15] ^ w[(t - 14) & 15] ^ w[t & 15], 1u);
    }
    const uint mixed = t < 20   ? bitselect(d, c, b) + 0x5A827999u
                       : t < 40 ? (b ^ c ^ d) + 0x6ED9EBA1u
                       : t < 60 ? bitselect(c, b, c ^ d) + 0x8F1BBCDCu
                                : (b ^ c ^ d) + 0xCA62C1D6u;
    const uint next = rotate(a, 5u) + mixed + e + w[t & 15];
    e = d;
    d = c;
    c = rotate(b, 30u);
    b = a;
    a = next;
  }
  *message = (Digest){state.a + a, state.b + b, state.c + c, state.d + d, state.e + e};
}

Digest iterate(Digest inner, Digest outer, Digest u) {
  Digest sum = u;
  for (int i = 1; i < 4096; i++) {
    hash_digest(inner, &u);
    hash_digest(outer, &u);
    sum = (Digest){sum.a ^ u.a, sum.b ^ u.b, sum.c ^ u.c, sum.d ^ u.d, sum.e ^ u.e};
  }
  return sum;
}

kernel void wpa_keys(global const Seed* seeds, global Digest* keys) {
  const size_t id = get_global_id(0);
  const Seed seed = seeds[id];
  keys[2 * id] = iterate(seed.inner, seed.outer, seed.first[0]);
  keys[2 * id + 1] = iterate(seed.inner, seed.outer, seed.first[1]);
}
