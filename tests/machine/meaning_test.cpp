// Generated code, run on the strict shader core, must do what its IR means.
#include <random>

#include <fmt/format.h>
#include <gtest/gtest.h>

#include "compiler/backend/ir/text.h"
#include "compiler/backend/ir/validate.h"
#include "compiler/backend/machine/generate.h"
#include "compiler/binary/abi.h"
#include "hardware/isa/evaluate.h"
#include "simulator/shader/core.h"
#include "tests/machine/random_function.h"

namespace r600cl::test {
namespace {

using namespace backend;
using Words = std::vector<u32>;

struct Memories {
  Words constants = Words(kConstantDwords);
  Words slab = Words(3 * kPartDwords);

  Memories() {
    std::mt19937 random;
    std::ranges::generate(constants, std::ref(random));
    std::ranges::generate(slab, std::ref(random));
    compiler::LaunchHeader header{
        .dispatch_groups_x = kGroups,
        .group_size = kGroupItems,
        .private_stride = compiler::private_stride(kGroups * kGroupItems)};
    for (size_t i = 0; i < 3; ++i) header.dimensions[i].local_size = kGroupSize[i];
    std::memcpy(constants.data(), &header, sizeof header);
  }
};

// Runs the IR for one work-item.
class Interpreter {
 public:
  Interpreter(const ir::Function& function, Memories& memories, u32 group, u32 item)
      : memories_(memories),
        values_(function.value_count),
        inputs_{item % kGroupSize[0], item / kGroupSize[0], 0, group, 0, 0} {
    run(function.body);
  }

 private:
  u32 read(ir::Operand operand) const {
    u32 bits = operand.bits;
    if (operand.is_value()) bits = values_[bits];
    if (operand.is_constant()) bits = memories_.constants[bits];
    return hw::modify_operand(bits, operand.abs, operand.neg);
  }
  bool holds(const ir::Condition& test) const {
    return hw::evaluate(test.compare, read(test.operands[0]), read(test.operands[1])) != 0;
  }

  // Returns the break that left it.
  const ir::Break* run(const ir::Region& region) {
    for (const ir::Node& node : region) {
      if (const auto* block = std::get_if<ir::Block>(&node)) {
        for (const ir::Instruction& instruction : block->instructions) run(instruction);
      } else if (const auto* branch = std::get_if<ir::If>(&node)) {
        const bool taken = holds(branch->condition);
        run(taken ? branch->then_region : branch->else_region);
        for (const ir::If::Phi& phi : branch->phis) {
          values_[phi.result.id] = read(taken ? phi.then_value : phi.else_value);
        }
      } else if (const auto* loop = std::get_if<ir::Loop>(&node)) {
        run(*loop);
      } else if (const auto& exit = std::get<ir::Break>(node); holds(exit.condition)) {
        return &exit;
      }
    }
    return nullptr;
  }

  void run(const ir::Loop& loop) {
    const ir::Break* exit = nullptr;
    for (bool first = true; exit == nullptr; first = false) {
      Words entering;
      for (const ir::Loop::Phi& phi : loop.phis)
        entering.push_back(read(first ? phi.initial : phi.next));
      for (size_t i = 0; i < entering.size(); ++i) values_[loop.phis[i].result.id] = entering[i];
      exit = run(loop.body);
    }
    for (size_t i = 0; i < loop.results.size(); ++i) {
      values_[loop.results[i].id] = read(exit->values[i]);
    }
  }

  void run(const ir::Instruction& instruction) {
    std::array<u32, 5> in{};
    std::array<u32, 4> out{};
    for (size_t i = 0; i < instruction.operands.size(); ++i) in[i] = read(instruction.operands[i]);
    if (const auto* alu = instruction.as<ir::Alu>()) {
      out[0] = hw::evaluate(alu->op, in[0], in[1], in[2]);
    } else if (const auto* input = instruction.as<ir::Input>()) {
      out[0] = inputs_[3 * static_cast<u32>(input->source) + input->dimension];
    } else if (const auto* fetch = instruction.as<ir::Fetch>()) {
      const u32 unused_bits = 32 - 8 * fetch->element_bytes;
      for (u32 i = 0; i < instruction.results.size(); ++i) {
        const u32 address = in[0] + fetch->offset + i * fetch->element_bytes;
        const u32 high = memories_.slab[address / 4] >> address % 4 * 8 << unused_bits;
        out[i] = fetch->sign_extend ? static_cast<i32>(high) >> unused_bits : high >> unused_bits;
      }
    } else if (const auto* rat = instruction.as<ir::Rat>()) {
      out[0] = memories_.slab[in[0]];
      if (!rat->cacheless) in[1] += out[0];
      std::copy_n(&in[1], instruction.operands.size() - 1, &memories_.slab[in[0]]);
    } else if (const auto* lds = instruction.as<ir::Lds>()) {
      u32& dword = local_[in[0] / 4 % kOwnDwords];
      out[0] = std::exchange(dword, in[1] + (lds->op == hw::LdsOp::Write ? 0 : dword));
    }
    for (size_t i = 0; i < instruction.results.size(); ++i)
      values_[instruction.results[i].id] = out[i];
  }

  Memories& memories_;
  Words values_;
  std::array<u32, 6> inputs_;
  std::array<u32, kOwnDwords> local_{};
};

class Card : public sim::Bindings {
 public:
  Card(const hw::Chip& chip, const compiler::Variant& variant)
      : private_(64 +
                 compiler::private_buffer_bytes(variant.private_bytes, kGroups * kGroupItems) / 4),
        returns_(hw::pm4::return_buffer_bytes(chip.shader_engines) / 4) {
    sim::ShaderCore core(chip, {.strict = true, .threads = 1});
    outcome = core.run({.code = variant.code,
                        .gprs = variant.gprs,
                        .stack_entries = variant.stack_size,
                        .lds_dwords = kGroupItems * kOwnDwords,
                        .declared_wavefronts = chip.budget_waves(kGroupItems),
                        .group_size = kGroupSize,
                        .groups = {kGroups, 1, 1},
                        .cycle_budget = 1'000'000'000},
                       *this);
  }

  Memories memories;
  sim::Outcome outcome;

 private:
  static sim::Memory bytes(Words& words) { return std::as_writable_bytes(std::span(words)); }

  sim::Memory constant_buffer(u32) override { return bytes(memories.constants); }
  std::optional<sim::BoundResource> resource(u32 number) override {
    const bool is_return = number == compiler::kReturnResource;
    const sim::Memory memory = bytes(
        is_return ? returns_ : (number == compiler::kPrivateResource ? private_ : memories.slab));
    const hw::pm4::BufferResource resource{
        .bytes = memory.size(),
        .stride = is_return ? compiler::kReturnResourceStride : 1,
        .uncached = number != compiler::kSlabResource};
    return sim::BoundResource{resource.words(), memory};
  }
  std::optional<sim::BoundSampler> sampler(u32) override { return std::nullopt; }
  std::optional<sim::BoundRat> rat(u32 number) override {
    const sim::Memory memory = bytes(number == compiler::kPrivateRat ? private_ : memories.slab);
    return sim::BoundRat{hw::pm4::BufferRat{.bytes = memory.size()}.words(), memory};
  }
  sim::Memory return_buffer(u32) override { return bytes(returns_); }
  std::optional<u32> loop_constant(u32) override { return 0xFFFFFFFF; }
  u32 scratch_dwords() override { return 0; }

  Words private_;
  Words returns_;
};

// Returns how many of the functions were spilled.
u32 check_functions(u32 first_seed, u32 count, u32 size) {
  using enum hw::Family;
  constexpr std::array kFamilies{Cedar, Cayman, Cypress, Cayman, Caicos};
  constexpr std::array kRegisters{machine::kMinGprs, 30U, 60U};
  u32 spilled = 0;
  for (u32 seed = first_seed; seed < first_seed + count; ++seed) {
    const hw::Chip& chip = hw::chip_of(kFamilies[seed % kFamilies.size()]);
    const machine::Target target{.family = chip.family,
                                 .max_gprs = kRegisters[seed % kRegisters.size()]};
    SCOPED_TRACE(fmt::format("seed {}, {}, {} registers", seed, chip.name, target.max_gprs));
    const ir::Function function = random_function(seed, chip, 1 + seed * 37 % size);
    EXPECT_EQ(ir::validate(function, ir::Level::Hardware), std::nullopt);

    Memories expected;
    for (u32 item = 0; item < kGroups * kGroupItems; ++item) {
      const Interpreter run(function, expected, item / kGroupItems, item % kGroupItems);
    }
    compiler::Variant variant;
    try {
      variant = machine::generate(function, target);
    } catch (const std::exception& error) {
      ADD_FAILURE() << error.what();
      continue;
    }
    EXPECT_LE(variant.gprs, target.max_gprs);
    spilled += variant.spills != 0 ? 1 : 0;

    const Card card(chip, variant);
    if (card.outcome.ending != sim::Ending::Finished) {
      ADD_FAILURE() << (card.outcome.violation ? card.outcome.violation->message()
                                               : card.outcome.hang);
    } else {
      EXPECT_TRUE(card.memories.slab == expected.slab);
    }
  }
  return spilled;
}

TEST(GeneratedCode, DoesWhatSmallFunctionsMean) { check_functions(0, 150, 120); }

TEST(GeneratedCode, DoesWhatLargeFunctionsMeanThoughTheySpill) {
  EXPECT_GE(check_functions(1000, 60, 900), 10U);
}

TEST(LongGeneratedCode, DoesWhatThousandsOfFunctionsMean) {
  check_functions(10000, 3000, 200);
  check_functions(20000, 1500, 1500);
}

}  // namespace
}  // namespace r600cl::test
