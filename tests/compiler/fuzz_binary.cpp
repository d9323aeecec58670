// A program binary is read or refused, and what was read is written and read again unchanged.
//
// No mutation would get past the checksum, so the input is also tried as the payload under a right
// header. There a placeholder stands for this compiler's identity, without which no code is read.
#include <cstdlib>

#include "compiler/binary/container.h"
#include "compiler/binary/identity.h"

namespace {

using namespace r600cl;
using namespace r600cl::compiler;

constexpr std::string_view kPlaceholder = "<this  compiler>";

void read_and_write(std::span<const u8> bytes) {
  Binary binary;
  try {
    binary = read_binary(bytes);
  } catch (const FormatError&) {
    return;
  }
  if (binary.program && read_binary(write_binary(binary)) != binary) std::abort();
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const u8* data, size_t size) {
  std::vector<u8> bytes(data, data + size);
  read_and_write(bytes);
  if (const auto found = std::ranges::search(bytes, kPlaceholder)) {
    std::ranges::copy(identity().substr(0, found.size()), found.begin());
  }
  read_and_write(seal(bytes));
  return 0;
}
