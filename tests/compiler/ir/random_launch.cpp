#include "tests/compiler/ir/random_launch.h"

#include <algorithm>

#include "compiler/abi/abi.h"

namespace r600cl::test::signature {
namespace {

using backend::ir::Assumption;

constexpr u32 kBufferBytes = kGroups * kGroupWindows * kWindowBytes;

Assumption domain_of(u32 dword) {
  switch (dword) {
    case Stride: return kStrides;
    case Count: return kCounts;
    case Offset: return kOffsets;
    default: return {};
  }
}

std::optional<u32> value_within(RandomSource& random, const Assumption& a, const Assumption& b) {
  const u64 alignment = std::max(a.alignment, b.alignment);
  const u64 low = round_up(u64{std::max(a.min, b.min)}, alignment);
  const u64 high = round_down(u64{std::min(a.max, b.max)}, alignment);
  if (low > high) return std::nullopt;
  const u64 inside = low + round_down(random.number() % (high - low + 1), alignment);
  return random.pick({low, high, inside, inside});
}

}  // namespace

std::optional<Launch> random_launch(RandomSource& random, const backend::ir::Function& function,
                                    bool disjoint) {
  Launch launch{.work_group_size = kWorkGroupSize,
                .groups = kGroups,
                .local_bytes = kGroupWindows * kLocalWindowBytes,
                .constants = Words(64)};
  launch.write_header();
  u32 end = compiler::kUnusedSlabBytes;
  for (u32 buffer = Input; buffer < FirstNumber; ++buffer) {
    const bool overlaps = !disjoint && buffer > Input && buffer < Restricted && !random.one_in(3);
    launch.constants[buffer] = overlaps ? launch.constants[Input + random.below(buffer - Input)]
                                        : std::exchange(end, end + kBufferBytes);
  }
  if (!disjoint && random.one_in(2)) launch.constants[Counters] = launch.constants[Restricted];
  launch.slab.resize(end / 4);
  std::ranges::generate(launch.slab,
                        [&] { return random.one_in(4) ? random.number() : random.bits(); });

  for (u32 dword = FirstNumber; dword < Bias; ++dword) {
    const auto assumed = function.assumptions.find(dword);
    const std::optional<u32> value =
        value_within(random, domain_of(dword),
                     assumed == function.assumptions.end() ? Assumption{} : assumed->second);
    if (!value) return std::nullopt;
    launch.constants[dword] = *value;
  }
  launch.constants[Bias] = -kBias;
  return launch;
}

}  // namespace r600cl::test::signature
