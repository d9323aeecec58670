// The layouts are those of the PCI firmware specification and of Linux's atombios.h. Pointers are
// 16-bit offsets from the start of the image. What is not written here is zero, which means absent.
#include "simulator/pci/video_bios.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "simulator/pci/config_space.h"
#include "simulator/processor/clock.h"

namespace r600cl::sim::pci {
namespace {

constexpr u32 kRomBlocks = kVideoBiosBytes / 512;
constexpr u32 kMemoryKhz = 1'000'000;  // Linux only reports it

// Where this image puts its parts.
enum Offset : u16 {
  kPciData = 0x60,
  kAtomHeader = 0x80,
  kName = 0xB0,
  kCommandTables = 0x100,
  kDataTables = 0x200,
  kFirmwareInfo = 0x280,
  kIndirectIo = 0x300,
  kObjects = 0x340,
};

class Image {
 public:
  void number(u32 offset, u32 size, u32 value) { std::memcpy(&bytes.at(offset), &value, size); }
  void text(u32 offset, std::string_view words) { std::ranges::copy(words, &bytes.at(offset)); }

  void data_table(u32 index, Offset place, u32 size, u32 format_revision, u32 content_revision) {
    number(kDataTables + 4 + 2 * index, 2, place);
    number(place, 2, size);
    number(place + 2, 1, format_revision);
    number(place + 3, 1, content_revision);
  }

  std::vector<u8> bytes = std::vector<u8>(kVideoBiosBytes);
};

void add_pci_header(Image& image, const hw::Chip& chip) {
  image.number(0, 2, 0xAA55);
  image.number(2, 1, kRomBlocks);
  image.number(3, 1, 0xCB);  // the entry point: a far return
  image.number(0x18, 2, kPciData);
  image.text(kPciData, "PCIR");
  image.number(kPciData + 4, 2, hw::kAmdPciVendor);
  image.number(kPciData + 6, 2, chip.board.pci_id);
  image.number(kPciData + 10, 2, 24);  // the structure's size
  image.number(kPciData + 13, 3, kClassCode);
  image.number(kPciData + 16, 2, kRomBlocks);
  image.number(kPciData + 21, 1, 0x80);  // the last image
}

void add_atom_header(Image& image) {
  image.text(0x30, " 761295520");  // ATI's signature
  image.number(0x48, 2, kAtomHeader);
  image.number(kAtomHeader, 2, 36);
  image.text(kAtomHeader + 4, "ATOM");
  image.number(kAtomHeader + 0x10, 2, kName);
  image.number(kAtomHeader + 0x1E, 2, kCommandTables);
  image.number(kAtomHeader + 0x20, 2, kDataTables);
  image.text(kName, "R600CL");
}

// Clocks count 10 kHz.
void add_firmware_info(Image& image, const hw::Chip& chip) {
  image.data_table(4, kFirmwareInfo, 92, 2, 1);
  image.number(kFirmwareInfo + 8, 4, chip.board.engine_mhz * 100);
  image.number(kFirmwareInfo + 12, 4, kMemoryKhz / 10);
  // The reference clocks of the engine and of the memory.
  for (const u32 field : {82, 84}) image.number(kFirmwareInfo + field, 2, Clock::kCrystalKhz / 10);
}

// Linux follows these without asking whether they are there.
void add_empty_tables(Image& image) {
  image.data_table(23, kIndirectIo, 5, 1, 1);
  image.data_table(22, kObjects, 32, 1, 2);
  // The lists of connectors, routers, encoders and display paths all lie in the table's second
  // half.
  for (const u32 field : {6, 8, 10, 14}) image.number(kObjects + field, 2, 16);
}

}  // namespace

std::vector<u8> video_bios(const hw::Chip& chip) {
  Image image;
  add_pci_header(image, chip);
  add_atom_header(image);
  add_firmware_info(image, chip);
  add_empty_tables(image);
  image.bytes.back() = -std::accumulate(image.bytes.begin(), image.bytes.end(), 0);  // checksum
  return image.bytes;
}

}  // namespace r600cl::sim::pci
