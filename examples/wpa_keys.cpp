// Derives WPA keys from passphrases, and compares them with the host's and with IEEE 802.11i's.
#include <bit>
#include <cstdint>

#include "example.h"

namespace {

using Digest = std::array<uint32_t, 5>;
using Key = std::array<Digest, 2>;  // of which WPA takes eight words

constexpr Digest kSha1Start = {0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476, 0xC3D2E1F0};
constexpr size_t kBlockBytes = 64;

Digest compress(Digest state, const std::string& block) {
  std::array<uint32_t, 80> w{};
  for (size_t i = 0; i < kBlockBytes; ++i)
    w[i / 4] = w[i / 4] << 8 | static_cast<uint8_t>(block[i]);
  auto [a, b, c, d, e] = state;
  for (size_t t = 0; t < w.size(); ++t) {
    if (t >= 16) w[t] = std::rotl(w[t - 3] ^ w[t - 8] ^ w[t - 14] ^ w[t - 16], 1);
    const std::array<uint32_t, 4> mixed = {
        ((b & c) | (~b & d)) + 0x5A827999, (b ^ c ^ d) + 0x6ED9EBA1,
        ((b & c) | (b & d) | (c & d)) + 0x8F1BBCDC, (b ^ c ^ d) + 0xCA62C1D6};
    const uint32_t next = std::rotl(a, 5) + mixed[t / 20] + e + w[t];
    e = d;
    d = c;
    c = std::rotl(b, 30);
    b = a;
    a = next;
  }
  return {state[0] + a, state[1] + b, state[2] + c, state[3] + d, state[4] + e};
}

std::string big_endian(uint32_t word) {
  return {static_cast<char>(word >> 24), static_cast<char>(word >> 16),
          static_cast<char>(word >> 8), static_cast<char>(word)};
}

std::string bytes_of(const Digest& digest) {
  std::string bytes;
  for (const uint32_t word : digest) bytes += big_endian(word);
  return bytes;
}

// The hash of one block, which led to `state`, and a short message.
Digest finish_hash(const Digest& state, const std::string& message) {
  std::string block = message + '\x80';
  block.resize(kBlockBytes - 4);
  return compress(state, block + big_endian(8 * (kBlockBytes + message.size())));
}

Digest hash_key_block(std::string passphrase, char mask) {
  passphrase.resize(kBlockBytes);
  for (char& byte : passphrase) byte ^= mask;
  return compress(kSha1Start, passphrase);
}

// As in wpa_keys.cl.
struct Seed {
  Seed(const std::string& network, const std::string& passphrase)
      : inner(hash_key_block(passphrase, 0x36)),
        outer(hash_key_block(passphrase, 0x5C)),
        first{hmac(network + big_endian(1)), hmac(network + big_endian(2))} {}

  Digest hmac(const std::string& message) const {
    return finish_hash(outer, bytes_of(finish_hash(inner, message)));
  }

  Digest inner, outer;
  Key first;
};

Key derive_on_host(const Seed& seed) {
  Key key = seed.first;
  for (Digest& sum : key) {
    Digest u = sum;
    for (int i = 1; i < 4096; ++i) {
      u = seed.hmac(bytes_of(u));
      for (size_t word = 0; word < u.size(); ++word) sum[word] ^= u[word];
    }
  }
  return key;
}

std::string hexadecimal(const Key& key) {
  std::array<char, 65> text{};
  for (size_t i = 0; i < 8; ++i) std::snprintf(&text[8 * i], 9, "%08x", key[i / 5][i % 5]);
  return text.data();
}

}  // namespace

int main() {
  std::vector<Seed> seeds = {Seed("IEEE", "password")};
  while (seeds.size() < 32) seeds.emplace_back("home", "guess " + std::to_string(seeds.size()));
  std::vector<Key> keys(seeds.size());

  Example example("wpa_keys");
  example.set_buffer(0, seeds);
  cl_mem key_buffer = example.set_buffer(1, keys);
  const size_t count = keys.size();
  check(clEnqueueNDRangeKernel(example.queue, example.kernel, 1, nullptr, &count, nullptr, 0,
                               nullptr, nullptr),
        "launching the kernel");
  example.read(key_buffer, keys);

  std::printf("  network \"IEEE\", passphrase \"password\": %s\n", hexadecimal(keys[0]).c_str());
  if (hexadecimal(keys[0]) != "f42c6fc52df0ebef9ebb4b90b38a5f902e83fe1b135a70e23aed762e9710a12e") {
    fail("  that is not the key of IEEE 802.11i's test vector");
  }
  for (size_t i = 0; i < count; ++i) {
    if (keys[i] != derive_on_host(seeds[i])) fail("  key " + std::to_string(i) + " is wrong");
  }
  std::printf("  %zu keys verified against the host\n", count);
}
