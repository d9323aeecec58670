// Generated code, run on the strict shader core, must do what its IR means.
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/backend/machine/passes.h"
#include "hardware/isa/stack.h"
#include "tests/compiler/ir/execute.h"
#include "tests/compiler/ir/interpreter.h"
#include "tests/compiler/machine/random_function.h"

namespace r600cl::test {
namespace {

using namespace backend;

Launch make_launch() {
  Launch launch{.work_group_size = kWorkGroupSize,
                .groups = kGroups,
                .local_bytes = 4 * kGroupItems * kOwnDwords,
                .constants = Words(kConstantDwords),
                .slab = Words(3 * kPartDwords)};
  std::mt19937 random;
  std::ranges::generate(launch.constants, std::ref(random));
  std::ranges::generate(launch.slab, std::ref(random));
  launch.write_header();
  return launch;
}

// Returns how many of the functions were spilled.
u32 check_functions(u32 first_seed, u32 count, u32 size) {
  using enum hw::Family;
  constexpr std::array kFamilies{Cedar, Cayman, Cypress, Cayman, Caicos};
  constexpr std::array kRegisters{machine::kMinGprs, 30U, 60U};
  const Launch launch = make_launch();
  u32 spilled = 0;
  for (u32 seed = first_seed; seed < first_seed + count; ++seed) {
    const hw::Chip& chip = hw::chip_of(kFamilies[seed % kFamilies.size()]);
    const machine::Target target{.family = chip.family,
                                 .max_gprs = kRegisters[seed % kRegisters.size()]};
    SCOPED_TRACE(fmt::format("seed {}, {}, {} registers", seed, chip.name, target.max_gprs));
    const ir::Function function = random_function(seed, chip, 1 + seed * 37 % size);
    EXPECT_EQ(ir::validate(function, ir::Level::Hardware), std::nullopt);

    EXPECT_NO_THROW({
      const compiler::Variant variant = machine::generate(function, target);
      EXPECT_LE(variant.gprs, target.max_gprs);
      spilled += variant.spills != 0 ? 1 : 0;
      EXPECT_TRUE(execute(variant, chip, launch).slab == interpret(function, launch).slab);
    });
  }
  return spilled;
}

TEST(GeneratedCode, DoesWhatSmallFunctionsMean) { check_functions(0, 150, 120); }

// Such code skips the search, and is validated only at the end.
TEST(GeneratedCode, DoesWhatALargeFunctionMeans) {
  const hw::Chip& chip = hw::chip_of(hw::Family::Cypress);
  const Launch launch = make_launch();
  const ir::Function function = random_function(1, chip, 26'000);
  const Words expected = interpret(function, launch).slab;
  for (const u32 max_gprs : {20U, machine::kMinGprs}) {
    const compiler::Variant variant =
        machine::generate(function, {.family = chip.family, .max_gprs = max_gprs});
    EXPECT_LE(variant.gprs, max_gprs);
    EXPECT_TRUE(execute(variant, chip, launch).slab == expected);
  }
}

// In these, only the high dword of a double shares its location with the other arm of an if.
TEST(GeneratedCode, KeepsBothDwordsOfADoubleInTheirArm) {
  for (const u32 seed : {10107, 10457, 11657}) check_functions(seed, 1, 200);
}

TEST(GeneratedCode, PacksBytesFromAnyOperandsIntoAnyChannel) {
  const Launch launch = make_launch();
  const ir::Function function = ir::parse(R"(
    %x = local_id.x; %y = local_id.y; %g = group_id.x
    %row = MULADD_UINT24 %g, 4, %y; %item = MULADD_UINT24 %row, 18, %x; %from = LSHL_INT %item, 4
    %a, %e = fetch.32 %from resource=1 invariant; %b, %f = fetch.32 %from resource=1 offset=8 invariant
    %c, %h = fetch.32 %from resource=1 offset=16 invariant
    %d, %i = fetch.32 %from resource=1 offset=24 invariant
    %near = UINT_TO_FLT %item
    %p = FLT_TO_UINT4 %a, %b, %c, %d
    %q = FLT_TO_UINT4 c[24], c[100], c[200], c[300]
    %r = FLT_TO_UINT4 %near, 300.5, %near, |%a|
    %s = FLT_TO_UINT4 2.5, 3.5, -%b, %p
    %to = MULADD_UINT24 %item, 4, 4096; rat.STORE_RAW %to, %p, %q, %r, %s cacheless
    %next = ADD_INT %to, 1024; rat.STORE_RAW %next, %a, %e cacheless
    %last = ADD_INT %to, 2048; rat.STORE_RAW %last, %b, %f cacheless)");
  for (const hw::Family family : {hw::Family::Cedar, hw::Family::Cypress}) {
    const compiler::Variant variant = machine::generate(function, {.family = family});
    EXPECT_TRUE(execute(variant, hw::chip_of(family), launch).slab ==
                interpret(function, launch).slab);
  }
}

TEST(GeneratedCode, DoesWhatLargeFunctionsMeanThoughTheySpill) {
  EXPECT_GE(check_functions(1000, 60, 900), 10U);
}

// Moves one virtual register of allocated code to another real one, as a faulty allocator might.
TEST(GeneratedCode, IsRightWheneverItsAllocationIsValid) {
  using namespace machine;
  constexpr u32 kBudget = 200;
  const hw::Chip& chip = hw::chip_of(hw::Family::Cypress);
  const Launch launch = make_launch();
  std::mt19937 random;
  u32 accepted = 0;
  u32 refused = 0;
  for (u32 seed = 0; seed < 40; ++seed) {
    const ir::Function function = random_function(seed, chip, 80);
    const Words expected = interpret(function, launch).slab;
    Code scheduled = flatten(function, chip.family);
    legalise(scheduled);
    collect_vectors(scheduled, kBudget);
    coalesce(scheduled);
    schedule(scheduled, {kBudget});
    Code allocated = scheduled;
    ASSERT_TRUE(allocate(allocated, 60));
    for (int trial = 0; trial < 20; ++trial) {
      Code code = allocated;
      const u32 moved = scheduled.locations[random() % code.value_count()].reg;
      const u32 place = random() % code.gprs;
      for (u32 id = 0; id < code.value_count(); ++id) {
        if (scheduled.locations[id].reg == moved && code.locations[id].reg != kNone)
          code.locations[id].reg = place;
      }
      if (print(code) == print(allocated)) continue;
      if (validate(code, Stage::Allocated)) {
        ++refused;
        continue;
      }
      ++accepted;
      const hw::Program program = emit(code);
      const compiler::Variant variant{.code = hw::encode(program),
                                      .gprs = code.gprs,
                                      .stack_size = hw::safe_stack_size(chip, program)};
      EXPECT_TRUE(execute(variant, chip, launch).slab == expected) << "seed " << seed;
    }
  }
  EXPECT_GT(accepted, 50U);
  EXPECT_GT(refused, 50U);
}

TEST(LongGeneratedCode, DoesWhatThousandsOfFunctionsMean) {
  check_functions(10000, 3000, 200);
  check_functions(20000, 1500, 1500);
}

}  // namespace
}  // namespace r600cl::test
