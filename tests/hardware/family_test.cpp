#include "hardware/family.h"

#include <gtest/gtest.h>

namespace r600cl::hw {
namespace {

TEST(Families, EachIsFoundByNumberNameAndPciId) {
  ASSERT_EQ(all_chips().size(), 13);
  for (const Chip& chip : all_chips()) {
    EXPECT_EQ(&chip_of(chip.family), &chip) << chip.name;
    EXPECT_EQ(find_chip(chip.name), &chip) << chip.name;
    EXPECT_EQ(find_chip(chip.board.pci_id), &chip) << chip.name;
  }
}

TEST(Families, OtherGenerationsAreNotOurs) {
  EXPECT_EQ(find_chip(0x9440), nullptr);  // RV770
  EXPECT_EQ(find_chip(0x6798), nullptr);  // TAHITI
  EXPECT_EQ(find_chip("tahiti"), nullptr);
}

}  // namespace
}  // namespace r600cl::hw
