#include "hardware/family.h"

#include <array>

#include "support/text.h"

namespace r600cl::hw {
namespace {

using enum Family;

constexpr Chip kCedar{.family = Cedar,
                      .name = "CEDAR",
                      .llvm_cpu = "cedar",
                      .simds_per_engine = 2,
                      .pipes = 2,
                      .wave_lanes = 32,
                      .wave_slots = 192,
                      .board = {"HD 5450", 0x68e0, 650, 12800, 512}};

constexpr Chip kCypress{.family = Cypress,
                        .name = "CYPRESS",
                        .llvm_cpu = "cypress",
                        .shader_engines = 2,
                        .simds_per_engine = 10,
                        .stack_entries = 512,
                        .push_erratum = PushErratum::None,
                        .has_fma = true,
                        .has_vertex_cache = true,
                        .board = {"HD 5870", 0x6898, 850, 153600, 1024}};

constexpr Chip same_core(Chip chip, Family family, std::string_view name, Board board) {
  chip.family = family;
  chip.name = name;
  chip.board = board;
  return chip;
}

constexpr Chip in_apu(Chip chip) {
  chip.is_apu = true;
  return chip;
}

constexpr auto kChips = std::to_array<Chip>({
    kCedar,
    {.family = Redwood,
     .name = "REDWOOD",
     .llvm_cpu = "redwood",
     .simds_per_engine = 5,
     .has_vertex_cache = true,
     .board = {"HD 5670", 0x68d8, 775, 64000, 1024}},
    {.family = Juniper,
     .name = "JUNIPER",
     .llvm_cpu = "juniper",
     .simds_per_engine = 10,
     .stack_entries = 512,
     .push_erratum = PushErratum::None,
     .has_vertex_cache = true,
     .board = {"HD 5770", 0x68b8, 850, 76800, 1024}},
    kCypress,
    same_core(kCypress, Hemlock, "HEMLOCK", {"HD 5970", 0x689c, 725, 128000, 1024}),
    in_apu(same_core(kCedar, Palm, "PALM", {"HD 6310", 0x9802, 492, 8500, 384})),
    {.family = Sumo,
     .name = "SUMO",
     .llvm_cpu = "sumo",
     .simds_per_engine = 5,
     .is_apu = true,
     .board = {"HD 6550D", 0x9640, 600, 29900, 512}},
    {.family = Sumo2,
     .name = "SUMO2",
     .llvm_cpu = "sumo",
     .simds_per_engine = 2,
     .stack_entries = 512,
     .is_apu = true,
     .board = {"HD 6410D", 0x9644, 600, 25600, 512}},
    {.family = Barts,
     .name = "BARTS",
     .llvm_cpu = "barts",
     .shader_engines = 2,
     .simds_per_engine = 7,
     .stack_entries = 512,
     .has_vertex_cache = true,
     .board = {"HD 6870", 0x6738, 900, 134400, 1024}},
    {.family = Turks,
     .name = "TURKS",
     .llvm_cpu = "turks",
     .simds_per_engine = 6,
     .has_vertex_cache = true,
     .board = {"HD 6670", 0x6758, 800, 64000, 1024}},
    {.family = Caicos,
     .name = "CAICOS",
     .llvm_cpu = "caicos",
     .simds_per_engine = 2,
     .pipes = 2,
     .wave_slots = 192,
     .board = {"HD 6450", 0x6779, 625, 12800, 512}},
    {.family = Cayman,
     .name = "CAYMAN",
     .llvm_cpu = "cayman",
     .shader_engines = 2,
     .simds_per_engine = 12,
     .wave_slots = 256,
     .stack_entries = 512,
     .push_erratum = PushErratum::NestedLoops,
     .has_fma = true,
     .board = {"HD 6970", 0x6718, 880, 176000, 2048}},
    {.family = Aruba,
     .name = "ARUBA",
     .llvm_cpu = "cayman",
     .simds_per_engine = 6,
     .wave_slots = 256,
     .stack_entries = 512,
     .push_erratum = PushErratum::NestedLoops,
     .has_fma = true,
     .is_apu = true,
     .board = {"HD 7660D", 0x9901, 800, 29900, 512}},
});

struct PciRange {
  Family family;
  u16 first;
  u16 last;
};

// The ids that Linux's radeon driver gives to each family.
constexpr auto kPciRanges = std::to_array<PciRange>({
    {Cedar, 0x68e0, 0x68e1},   {Cedar, 0x68e4, 0x68e5},   {Cedar, 0x68e8, 0x68e9},
    {Cedar, 0x68f1, 0x68f2},   {Cedar, 0x68f8, 0x68fa},   {Cedar, 0x68fe, 0x68fe},
    {Redwood, 0x68c0, 0x68c1}, {Redwood, 0x68c7, 0x68c9}, {Redwood, 0x68d8, 0x68da},
    {Redwood, 0x68de, 0x68de}, {Juniper, 0x68a0, 0x68a1}, {Juniper, 0x68a8, 0x68a9},
    {Juniper, 0x68b0, 0x68b0}, {Juniper, 0x68b8, 0x68ba}, {Juniper, 0x68be, 0x68bf},
    {Cypress, 0x6880, 0x6880}, {Cypress, 0x6888, 0x688a}, {Cypress, 0x688c, 0x688d},
    {Cypress, 0x6898, 0x6899}, {Cypress, 0x689b, 0x689b}, {Cypress, 0x689e, 0x689e},
    {Hemlock, 0x689c, 0x689d}, {Palm, 0x9802, 0x980a},    {Sumo, 0x9640, 0x9641},
    {Sumo, 0x9647, 0x9648},    {Sumo, 0x964a, 0x964c},    {Sumo, 0x964e, 0x964f},
    {Sumo2, 0x9642, 0x9645},   {Sumo2, 0x9649, 0x9649},   {Barts, 0x6720, 0x6729},
    {Barts, 0x6738, 0x6739},   {Barts, 0x673e, 0x673e},   {Turks, 0x6740, 0x674a},
    {Turks, 0x6750, 0x6751},   {Turks, 0x6758, 0x6759},   {Turks, 0x675b, 0x675b},
    {Turks, 0x675d, 0x675d},   {Turks, 0x675f, 0x675f},   {Turks, 0x6840, 0x6843},
    {Turks, 0x6849, 0x6849},   {Turks, 0x6850, 0x6850},   {Turks, 0x6858, 0x6859},
    {Caicos, 0x6760, 0x6768},  {Caicos, 0x6770, 0x6772},  {Caicos, 0x6778, 0x6779},
    {Caicos, 0x677b, 0x677b},  {Cayman, 0x6700, 0x6709},  {Cayman, 0x6718, 0x6719},
    {Cayman, 0x671c, 0x671d},  {Cayman, 0x671f, 0x671f},  {Aruba, 0x9900, 0x9901},
    {Aruba, 0x9903, 0x9910},   {Aruba, 0x9913, 0x9913},   {Aruba, 0x9917, 0x9919},
    {Aruba, 0x9990, 0x999d},   {Aruba, 0x99a0, 0x99a0},   {Aruba, 0x99a2, 0x99a2},
    {Aruba, 0x99a4, 0x99a4},
});

}  // namespace

std::span<const Chip> all_chips() { return kChips; }

const Chip& chip_of(Family family) { return kChips.at(static_cast<size_t>(family)); }

const Chip* find_chip(u32 pci_id) {
  for (const PciRange& range : kPciRanges) {
    if (pci_id >= range.first && pci_id <= range.last) return &chip_of(range.family);
  }
  return nullptr;
}

const Chip* find_chip(std::string_view name) {
  for (const Chip& chip : kChips) {
    if (lower_case(chip.name) == lower_case(name)) return &chip;
  }
  return nullptr;
}

std::string chip_names() {
  std::string names;
  for (const Chip& chip : kChips) names += (names.empty() ? "" : ", ") + lower_case(chip.name);
  return names;
}

}  // namespace r600cl::hw
