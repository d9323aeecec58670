// Random structured programs, each beside a model that runs one work-item at a time.
#include <random>

#include <gtest/gtest.h>

#include "hardware/isa/evaluate.h"
#include "tests/simulator/shader/code.h"
#include "tests/simulator/shader/rig.h"

namespace r600cl::test {
namespace {

using hw::AluOp;
using hw::CfOp;
using enum hw::AluOp;

constexpr u32 kFirstVariable = 2;
constexpr u32 kVariables = 2;  // registers; so few that their values often meet
constexpr u32 kFirstCounter = kFirstVariable + kVariables;
constexpr u32 kMaxDepth = 4;
constexpr u32 kIndex = kFirstCounter + kMaxDepth;

struct Item {
  std::array<std::array<u32, 4>, kIndex> gprs{};
  std::array<u32, 4> previous{};

  u32& at(Register name) { return gprs[name.sel][name.chan]; }
  u32 value(const Operand& operand) {
    if (operand.source.sel == hw::sel::kLiteral) return operand.literal;
    if (operand.source.sel == hw::sel::kPreviousVector) return previous[operand.source.chan];
    return at(operand.source);
  }
};

// Gives LoopBreak or LoopContinue if the item leaves the iteration.
using Model = std::function<CfOp(Item&)>;

class Generator {
 public:
  Generator(Code& code, u32 seed) : code_(code), random_(seed) {}

  Model block(u32 depth, bool in_loop) {
    std::vector<Model> parts;
    for (u32 left = 1 + below(3); left > 0; --left) parts.push_back(statement(depth, in_loop));
    return [parts](Item& item) {
      for (const Model& part : parts) {
        if (const CfOp exit = part(item); exit != CfOp::Nop) return exit;
      }
      return CfOp::Nop;
    };
  }

  u32 below(u32 limit) { return random_() % limit; }

 private:
  struct Slot {
    AluOp op;
    Register to;
    std::array<Operand, 3> from;
  };

  Model statement(u32 depth, bool in_loop) {
    const u32 kind = below(depth == kMaxDepth ? 2 : 5);
    if (kind < 2) return arithmetic();
    return kind < 4 ? branch(depth, in_loop) : loop(depth);
  }

  Register variable(u32 channel) {
    return Register::gpr(kFirstVariable + below(kVariables), channel);
  }

  Slot slot(u32 channel, std::span<const Slot> previous) {
    constexpr std::array kOps{Mov, Mov, AddInt, XorInt, SubInt, BitAlignInt, CndGtInt};
    Slot made{kOps[below(kOps.size())], variable(channel), {}};
    for (Operand& operand : std::span(made.from).first(info(made.op).operands)) {
      const u32 kind = below(8);
      operand = variable(below(4));
      if (kind == 0) operand = 0x9E3779B9 * (1 + below(4));
      if (kind == 1) operand = kLocalId;
      if (kind == 2 && !previous.empty()) {
        operand = Register::previous(previous[below(previous.size())].to.chan);
      }
    }
    return made;
  }

  Model arithmetic() {
    std::vector<std::vector<Slot>> groups(1);
    for (u32 left = 1 + below(3); left > 0; --left) {
      std::vector<Slot> group;
      const u32 channels = 1 + below(15);
      for (u32 channel = 0; channel < 4; ++channel) {
        if ((channels >> channel & 1) == 0) continue;
        const auto [op, to, from] = group.emplace_back(slot(channel, groups.back()));
        (code_.*(group.size() == 1 ? &Code::alu : &Code::also))(op, to, from[0], from[1], from[2]);
      }
      groups.push_back(group);
    }
    if (below(3) == 0 || code_.last<hw::AluClause>().groups.size() > 10) code_.end_clause();
    return [groups](Item& item) {
      for (const std::vector<Slot>& group : groups) {
        Item before = item;
        for (const auto& [op, to, from] : group) {
          item.at(to) = item.previous[to.chan] =
              hw::evaluate(op, before.value(from[0]), before.value(from[1]), before.value(from[2]));
        }
      }
      return CfOp::Nop;
    };
  }

  // A test of the local id parts whole wavefronts, and their halves.
  Model branch(u32 depth, bool in_loop) {
    const bool by_id = below(3) == 0;
    const Operand a = by_id ? kLocalId : variable(below(4));
    const Operand b = by_id ? Operand(16 * below(7) - 1) : variable(below(4));
    code_.when(PredSetGtInt, a, b);
    const Model then = arm(depth, in_loop);
    Model otherwise = [](Item&) { return CfOp::Nop; };
    if (below(2) == 0) {
      code_.otherwise();
      otherwise = arm(depth, in_loop);
    }
    code_.end();
    return [=](Item& item) {
      return static_cast<i32>(item.value(a)) > static_cast<i32>(item.value(b)) ? then(item)
                                                                               : otherwise(item);
    };
  }

  Model arm(u32 depth, bool in_loop) {
    Model body = block(depth + 1, in_loop);
    if (!in_loop || below(2) == 0) return body;
    const CfOp last = below(2) == 0 ? CfOp::LoopBreak : CfOp::LoopContinue;
    code_.leave(last);
    return [=](Item& item) {
      const CfOp exit = body(item);
      return exit != CfOp::Nop ? exit : last;
    };
  }

  Model loop(u32 depth) {
    const Register counter = x(kFirstCounter + depth);
    const Register trips = variable(below(4));
    code_.alu(AndInt, counter, trips, 3).loop();
    code_.alu(SubInt, counter, counter, 1).break_when(PredSetGtInt, 0, counter);
    const Model body = block(depth + 1, true);
    code_.end_loop();
    return [=](Item& item) {
      for (u32 left = item.at(trips) & 3; left > 0 && body(item) != CfOp::LoopBreak;) --left;
      return CfOp::Nop;
    };
  }

  Code& code_;
  std::mt19937 random_;
};

TEST(RandomPrograms, GiveWhatEachWorkItemWouldAlone) {
  constexpr u32 kItems = 100;
  for (u32 seed = 0; seed < 600; ++seed) {
    Rig rig(std::array{"cedar", "cypress", "cayman"}[seed % 3], seed % 4 == 0);
    rig.options.allowed = {hw::Rule::ReadPorts};
    rig.options.vectors = static_cast<sim::HostVectors>(seed / 12 % 3);
    Code code(rig.chip);
    Generator generator(code, seed);
    const auto factor = [](u32 number) { return 2654435761U * (2 * number + 1); };
    for (u32 i = 0; i < 4 * kVariables; ++i) {
      code.alu(MulLoInt, Register::gpr(kFirstVariable + i / 4, i % 4), kLocalId, factor(i));
    }
    const Model model = generator.block(0, false);
    // Few variables are stored, so that the others die along the way.
    const u32 stored = kFirstVariable + generator.below(kVariables);
    const u32 width = 1 << generator.below(3);
    code.alu(LshlInt, x(kIndex), kLocalId, 2).store(kIndex, stored, (1 << width) - 1);

    std::vector<u32> expected = rig.memory;
    for (u32 id = 0; id < kItems; ++id) {
      Item item;
      item.at(kLocalId) = id;
      for (u32 i = 0; i < 4 * kVariables; ++i)
        item.gprs[kFirstVariable + i / 4][i % 4] = id * factor(i);
      model(item);
      std::copy_n(item.gprs[stored].begin(), width, &expected[4 * id]);
    }
    ASSERT_EQ(describe(rig.work_groups(1, kItems).run(code.words())), "finished")
        << "seed " << seed;
    ASSERT_EQ(rig.memory, expected) << "seed " << seed;
  }
}

// More values are alive at once than any host has registers for.
TEST(RandomPrograms, GiveTheSameAsNativeCodeAndInterpreted) {
  constexpr u32 kRegisters = 12;
  std::vector<AluOp> ops;
  for (u32 number = 0; number < hw::kAluOps.size(); ++number) {
    // Which of two NaNs an operation passes on is not fixed.
    const hw::AluOpInfo& op = hw::kAluOps[number];
    if (!op.special() && op.result != hw::AluType::Float && op.cayman != hw::SlotClass::None) {
      ops.push_back(static_cast<AluOp>(number));
    }
  }
  for (u32 seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const auto variable = [&] { return Register::gpr(2 + random() % kRegisters, random() % 4); };
    const auto operand = [&] {
      return random() % 4 == 0 ? Operand(u32(random()) >> random() % 32) : variable();
    };
    Rig rig("cayman", false);
    rig.dispatch.gprs = 3 + kRegisters;
    rig.options.vectors = seed % 2 == 0 ? sim::HostVectors::Avx2 : sim::HostVectors::Avx512;
    Code code(rig.chip);
    code.alu(LshlInt, y(0), kLocalId, 4);
    for (u32 i = 0; i < kRegisters; ++i) {
      code.fetch(2 + i, kCached, y(0), {hw::DataFormat::X32Y32Z32W32});
      std::get<hw::VertexFetch>(code.last<hw::FetchClause>().fetches.back()).offset = 1024 * i;
    }
    code.when(PredSetGeUint, x(2), seed % 4 < 2 ? 0 : 1U << 30);
    for (u32 size = 0, limit = 10 + random() % 110; size < limit; size += code.group().size()) {
      const AluOp op = ops[random() % ops.size()];
      std::array<Operand, 3> from{};
      std::generate_n(from.begin(), info(op).operands, operand);
      code.alu(op, variable(), from[0], op == BitAlignInt && random() % 2 == 0 ? from[0] : from[1],
               from[2]);
    }
    code.end();
    for (u32 i = 0; i < kRegisters; ++i) {
      code.alu(MulAddUint24, x(0), kLocalId, i == 0 ? 4 : 1, i == 0 ? 0 : 256).store(0, 2 + i, 0xF);
    }

    std::ranges::generate(rig.memory, std::ref(random));
    Rig interpreted = rig;
    interpreted.options.jit = false;
    ASSERT_EQ(describe(rig.run(code.words())), "finished") << "seed " << seed;
    interpreted.run(code.words());
    ASSERT_EQ(rig.memory, interpreted.memory) << "seed " << seed;
  }
}

}  // namespace
}  // namespace r600cl::test
