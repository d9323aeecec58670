// Sums of the numbers that xorshift64* draws from each seed.
__kernel void random64(__global ulong* sums, __global const ulong* seeds, uint draws) {
  const size_t id = get_global_id(0);
  ulong state = seeds[id], sum = 0;
  for (uint i = 0; i < draws; ++i) {
    state ^= state >> 12;
    state ^= state << 25;
    state ^= state >> 27;
    sum += state * 0x2545F4914F6CDD1DUL;
  }
  sums[id] = sum;
}
