#include "compiler/binary/container.h"

#include <algorithm>
#include <array>
#include <cstring>

#include <fmt/format.h>
#include <xxhash.h>

#include "compiler/binary/consistency.h"
#include "compiler/binary/identity.h"
#include "compiler/binary/stored/stored.h"
#include "support/source_text.h"

namespace r600cl::compiler {
namespace {

constexpr std::array<char, 8> kMagic{'\x7F', 'R', '6', '0', '0', 'C', 'L', '\n'};

// Little-endian, like the chips.
struct Header {
  std::array<char, 8> magic = kMagic;
  u32 version = kFormatVersion;
  u32 payload_bytes = 0;
  u64 checksum = 0;  // XXH3 of the payload, seeded with the version
};
static_assert(sizeof(Header) == 24);

u64 checksum(std::span<const u8> payload, u32 version) {
  return XXH3_64bits_withSeed(payload.data(), payload.size(), version);
}

// In the back end's text, each source line is a statement of its own.
std::string without_lines(std::string_view ir) {
  std::string kept;
  for (const std::string_view row : split_lines(ir)) {
    if (row.find("line ") != row.find_first_not_of(' ')) kept.append(row).push_back('\n');
  }
  return kept;
}

struct Unsealed {
  u32 version;
  std::span<const u8> payload;
};

Unsealed unseal(std::span<const u8> bytes) {
  Header header;
  if (bytes.size() >= sizeof header) std::memcpy(&header, bytes.data(), sizeof header);
  if (bytes.size() < sizeof header || header.magic != kMagic) {
    throw FormatError("this is not a program binary of r600cl");
  }
  const std::span<const u8> payload = bytes.subspan(sizeof header);
  if (payload.size() != header.payload_bytes) {
    throw FormatError(fmt::format("the program binary has {} bytes but should have {}",
                                  bytes.size(), sizeof header + header.payload_bytes));
  }
  if (checksum(payload, header.version) != header.checksum) {
    throw FormatError("the program binary is damaged: its checksum is wrong");
  }
  if (header.version > kFormatVersion) {
    throw FormatError(
        fmt::format("the program binary has format {}, from a later release of "
                    "r600cl; this one reads formats up to {}",
                    header.version, kFormatVersion));
  }
  return {header.version, payload};
}

}  // namespace

std::vector<u8> seal(std::span<const u8> payload, u32 version) {
  const Header header{.version = version,
                      .payload_bytes = static_cast<u32>(payload.size()),
                      .checksum = checksum(payload, version)};
  std::vector<u8> bytes(sizeof header + payload.size());
  std::memcpy(bytes.data(), &header, sizeof header);
  std::ranges::copy(payload, bytes.begin() + sizeof header);
  return bytes;
}

Binary for_shipping(Binary built) {
  if (built.recipe.annotation == Annotation::Checks) {
    // Checked code runs nowhere else. Without an identity, the recipe is built again.
    built.identity.clear();
    built.program = Program{};
  }
  if (built.program) {
    built.program->sources.clear();
    for (Kernel& kernel : built.program->kernels) {
      for (Variant& variant : kernel.variants) variant.lines.clear();
      kernel.tunable.ir = without_lines(kernel.tunable.ir);
    }
  }
  return {.identity = std::move(built.identity),
          .recipe = {.family = built.recipe.family,
                     .modules = {std::move(built.bitcode)},
                     .type = built.recipe.type},
          .program = std::move(built.program)};
}

std::vector<u8> write_binary(const Binary& binary) {
  stored::Builder program;
  program.Finish(stored::write(program, binary.program.value()));

  stored::Builder out;
  const auto made_by = out.CreateString(binary.identity);
  const auto recipe = stored::write(out, binary.recipe);
  const auto log = out.CreateString(binary.log);
  const auto code = out.CreateVector(program.GetBufferPointer(), program.GetSize());
  const auto bitcode = out.CreateString(binary.bitcode);
  const auto annotated = out.CreateString(binary.annotated_bitcode);
  out.Finish(stored::CreateBinary(out, made_by, recipe, log, binary.reads_clock, code, bitcode,
                                  annotated));
  return seal({out.GetBufferPointer(), out.GetSize()});
}

Binary read_binary(std::span<const u8> bytes) {
  const auto [version, payload] = unseal(bytes);
  const stored::Verified<stored::Binary> in(payload);
  Binary binary{.identity = in->identity()->str(),
                .recipe = stored::read(*in->recipe()),
                .log = in->log()->str(),
                .reads_clock = in->reads_clock(),
                .bitcode = flatbuffers::GetString(in->bitcode()),
                .annotated_bitcode = flatbuffers::GetString(in->annotated_bitcode())};
  if (version == 1) binary.recipe.for_opencl_1_1 = true;
  if (binary.identity == identity()) {
    const stored::Verified<stored::Program> program({in->program()->data(), in->program()->size()});
    binary.program = stored::read(*program, binary.recipe.family);
    check_consistency(*binary.program);
  }
  return binary;
}

}  // namespace r600cl::compiler
