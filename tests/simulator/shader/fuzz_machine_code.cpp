// Whatever the machine code, the shader core ends it and stays inside the memory that is bound.
// The first dword chooses the chip, the mode and the launch; the rest is the program.
#include <cstring>

#include "tests/simulator/shader/rig.h"

using namespace r600cl;

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  if (size < 4) return 0;
  const std::span choices(data, 4);
  std::vector<u32> code(size / 4 - 1);
  if (!code.empty()) std::memcpy(code.data(), data + 4, 4 * code.size());

  test::Rig rig(std::array{"cedar", "cypress", "cayman", "caicos"}[choices[0] % 4],
                (choices[0] & 4) != 0);
  rig.options.threads = 1;
  rig.options.vectors = static_cast<sim::HostVectors>(choices[3] % 3);
  // With the rules off, the units meet code that the checker would have kept from them.
  for (u8 rule = 0; rule < hw::kRules.size() && (choices[0] & 8) != 0; ++rule) {
    rig.options.allowed.insert(hw::Rule{rule});
  }
  rig.work_groups(2, choices[1] + 1);
  rig.dispatch.gprs = choices[2];
  rig.dispatch.cycle_budget = 50'000;
  test::describe(rig.run(code));
  return 0;
}
