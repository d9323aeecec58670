// Submissions recorded from Mesa, played to the card word for word.

#include <numeric>
#include <sstream>

#include <gtest/gtest.h>

#include "tests/harness/files.h"
#include "tests/simulator/device/rig.h"

namespace r600cl::test {
namespace {

using hw::Rule;

// Plays a capture's last submission, and gives the dwords of the pool afterwards.
std::vector<u32> replay(const std::string& name) {
  // tests/simulator/witness/exemptions.txt says why Mesa breaks these.
  Rig rig(name.substr(0, name.find('-')), strict({Rule::ResourceSize, Rule::MissingInvalidate,
                                                  Rule::RasteriserState, Rule::CachelessSync}));
  std::vector<winsys::BufferObject> objects;
  std::vector<winsys::Relocation> table;
  std::vector<u32> words;
  std::vector<std::string> arguments;

  const auto value = [](const std::string& line, const std::string& key) {
    return static_cast<u32>(std::stoul(line.substr(line.find(key) + key.size()), nullptr, 0));
  };
  std::istringstream file(read_file(source_path("tests/data/captures/" + name + ".txt")));
  for (std::string line; std::getline(file, line);) {
    std::istringstream record(line.substr(0, line.find('#')));
    std::string kind;
    u32 object = 0;
    u32 offset = 0;
    record >> kind;
    if (kind == "cs") {
      objects.clear();
      table.clear();
      words.clear();
    } else if (kind == "arg" && line.find("first=") != std::string::npos) {
      arguments.push_back(line);
    } else if (kind == "reloc") {
      objects.push_back(rig.gtt(value(line, "size=")));
      table.push_back(objects.back().relocation(value(line, "write=") != 0));
    } else if (kind == "ib" && record >> offset >> std::hex) {
      for (u32 word = 0; record >> word;) words.push_back(word);
    } else if (kind == "mem" && record >> object >> offset >> std::hex) {
      for (u32 word = 0; record >> word;) words_of(objects.at(object))[offset++] = word;
    }
  }

  const std::span<u32> pool = words_of(objects.at(0));
  for (const std::string& argument : arguments) {
    const auto buffer =
        pool.subspan(value(argument, "pool_offset=") / 4, value(argument, "size=") / 4);
    std::iota(buffer.begin(), buffer.end(), value(argument, "first="));
  }
  EXPECT_EQ(rig.submit(words, table), 0);
  objects[0].wait_idle();
  EXPECT_EQ(rig.take_reports(), "");
  return {pool.begin(), pool.end()};
}

TEST(MesaCapture, AddsVectors) {
  const auto pool = replay("cedar-vadd");
  for (u32 i = 0; i < 256; ++i) ASSERT_EQ(pool[i], (0x200 + i) + (0x300 + i));
}

TEST(MesaCapture, StoresBytesAndShorts) {
  const auto pool = replay("cedar-bytes");
  const auto* bytes = reinterpret_cast<const u8*>(pool.data());
  for (u32 i = 0; i < 256; ++i) {
    ASSERT_EQ(bytes[i], static_cast<u8>(i + 0xAB));
    ASSERT_EQ(bytes[0x1000 + 2 * i] | bytes[0x1001 + 2 * i] << 8, static_cast<u16>(i * -2));
  }
  EXPECT_EQ(pool[64], 0x100 + 64);
}

TEST(MesaCapture, ReadsConstants) {
  const auto pool = replay("cedar-constant");
  for (u32 i = 0; i < 256; ++i) {
    ASSERT_EQ(pool[i], 0x11111111 * (i % 4 + 1) + (0x200 + i % 8) + 0x202);
  }
}

TEST(MesaCapture, CoversARangeOfThreeDimensions) {
  const auto pool = replay("cedar-range3d");
  for (u32 i = 0; i < 256; ++i) ASSERT_EQ(pool[i], i < 8 * 6 * 4 ? 0xC0DE0003 : 0x100 + i);
}

}  // namespace
}  // namespace r600cl::test
