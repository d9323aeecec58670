// Any words can be listed and checked, and what decodes without complaint encodes to the same
// program. The first byte chooses the chip, and the code starts at the fifth.
#include <cstdlib>
#include <cstring>

#include "hardware/isa/check.h"
#include "hardware/isa/disassemble.h"

using namespace r600cl;

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  if (size < 2 * sizeof(u32)) return 0;
  const hw::Chip& chip = hw::all_chips()[data[0] % hw::all_chips().size()];
  const hw::Isa isa = hw::isa_of(chip);
  std::vector<u32> words((size / sizeof(u32)) - 1);
  std::memcpy(words.data(), data + sizeof(u32), words.size() * sizeof(u32));

  const std::string listing = hw::disassemble(words, isa);
  if (listing.empty()) std::abort();

  auto decoded = hw::decode_program(words, isa);
  auto* program = std::get_if<hw::Program>(&decoded);
  if (program == nullptr || hw::check_program(*program, chip, {hw::kMaxGprs, 8})) return 0;
  hw::lay_out(*program);
  if (hw::disassemble(hw::encode(*program), isa) != listing) std::abort();
  return 0;
}
