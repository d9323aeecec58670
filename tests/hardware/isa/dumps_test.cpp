// Machine code that LLVM made in 2013 and 2014, beside LLVM's own listing of it.
#include <sstream>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "hardware/isa/check.h"
#include "hardware/isa/disassemble.h"
#include "hardware/isa/ports.h"
#include "tests/harness/files.h"

namespace r600cl::hw {
namespace {

struct Dump {
  std::vector<u32> words;
  std::map<size_t, std::string> listing;  // by the slot at which the instruction starts
  ProgramResources resources;
  Program program;

  explicit Dump(const std::string& name) {
    std::istringstream lines(
        test::read_file(test::source_path("tests/data/dumps/" + name + ".txt")));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("# gprs: ")) resources.gprs = std::stoi(line.substr(8));
      if (line.starts_with("# stack: ")) resources.stack_size = std::stoi(line.substr(9));
      if (line.starts_with('#')) continue;
      listing[words.size() / 2] = line.substr(line.find("; ") + 2);
      std::istringstream fields(line);
      for (u32 word = 0; fields >> std::hex >> word;) words.push_back(word);
    }
    program = std::get<Program>(decode_program(words, Isa::Evergreen));
  }
};

// An operand as LLVM spells it.
std::string spelled(const AluSource& source) {
  const char channel = "XYZW"[source.chan];
  switch (source.kind()) {
    case SourceKind::Gpr:
      return source.rel ? fmt::format("T({} + AR.x).{}+", source.sel, channel)
                        : fmt::format("T{}.{}", source.sel, channel);
    case SourceKind::Kcache:
      return fmt::format("KC{}[{}].{}", source.kcache_set(), source.kcache_index(), channel);
    case SourceKind::Literal: return fmt::format("literal.{}", "xyzw"[source.chan]);
    case SourceKind::PreviousVector: return fmt::format("PV.{}", channel);
    case SourceKind::PreviousScalar: return "PS";
    default: return source.inline_value() == 0 ? "0.0" : fmt::to_string(source.inline_value());
  }
}

std::string spelled(const AluInstruction& alu, bool last) {
  const std::map<AluOp, std::string_view> other_names{{AluOp::AshrInt, "ASHR"},
                                                      {AluOp::LshrInt, "LSHR"},
                                                      {AluOp::LshlInt, "LSHL"},
                                                      {AluOp::MulHiUint, "MULHI"}};
  std::string text(other_names.contains(alu.op) ? other_names.at(alu.op) : info(alu.op).name);
  text += last ? " * " : " ";
  if (alu.update_exec_mask) {
    text += "ExecMask,PredicateBit";
  } else {
    text += alu.op == AluOp::MovaInt ? "AR.x"
                                     : spelled(AluSource{alu.dst.gpr, alu.dst.chan, alu.dst.rel});
  }
  text += alu.writes() ? "," : " (MASKED),";
  for (const AluSource& source : alu.sources()) text += fmt::format(" {},", spelled(source));
  if (alu.bank_swizzle != 0) {
    text += " BS:VEC_";
    for (unsigned operand = 0; operand < 3; ++operand)
      text += fmt::to_string(read_cycle(0, alu.bank_swizzle, operand));
  }
  return text;
}

class Dumps : public testing::TestWithParam<const char*> {
 protected:
  const Dump dump{GetParam()};
};

TEST_P(Dumps, EncodeToTheWordsThatTheyCameFrom) { EXPECT_EQ(encode(dump.program), dump.words); }

TEST_P(Dumps, BreakNoRule) {
  const auto violation = check_program(dump.program, chip_of(Family::Cedar), dump.resources);
  EXPECT_FALSE(violation) << violation->message();
}

TEST_P(Dumps, HoldTheAluInstructionsThatLlvmListed) {
  size_t compared = 0;
  for (const CfInstruction& instruction : dump.program.cf) {
    const auto* clause = std::get_if<AluClause>(&instruction);
    if (clause == nullptr) continue;
    size_t slot = clause->address;
    for (const AluGroup& group : clause->groups) {
      const size_t literals = slot + group.size() - (group.literal_count() / 2);
      for (const auto& alu : group.slots) {
        if (!alu) continue;
        const std::string& listed = dump.listing.at(slot++);
        EXPECT_EQ(spelled(*alu, slot == literals), listed.substr(0, listed.find("/SCL")));
        ++compared;
      }
      slot += group.literal_count() / 2;
    }
  }
  EXPECT_GT(compared, 0);
}

TEST_P(Dumps, HoldTheFetchesThatLlvmListed) {
  for (const CfInstruction& instruction : dump.program.cf) {
    const auto* clause = std::get_if<FetchClause>(&instruction);
    for (size_t k = 0; clause != nullptr && k < clause->fetches.size(); ++k) {
      const auto& fetch = std::get<VertexFetch>(clause->fetches[k]);
      EXPECT_EQ(fmt::format("VTX_READ_{} T{}.X, T{}.X, {}", 8 * info(fetch.format.data).bytes(),
                            fetch.dst.gpr, fetch.src.gpr, fetch.offset),
                dump.listing.at(clause->control.address + (2 * k)));
    }
  }
}

TEST_P(Dumps, GetBankSwizzlesWhereverLlvmFoundSome) {
  for (const CfInstruction& instruction : dump.program.cf) {
    const auto* clause = std::get_if<AluClause>(&instruction);
    if (clause == nullptr) continue;
    for (AluGroup group : clause->groups) {
      for (auto& alu : group.slots) {
        if (alu) alu->bank_swizzle = 0;
      }
      EXPECT_TRUE(assign_bank_swizzles(group)) << to_string(group);
      EXPECT_EQ(check_bank_swizzles(group), std::nullopt) << to_string(group);
    }
  }
}

TEST_P(Dumps, AreRefusedWhenCutShort) {
  for (const size_t size : {size_t{0}, size_t{3}, dump.words.size() - 1}) {
    EXPECT_TRUE(std::holds_alternative<Violation>(
        decode_program(std::span(dump.words).first(size), Isa::Evergreen)));
  }
}

INSTANTIATE_TEST_SUITE_P(, Dumps,
                         testing::Values("bug64600-struct_assign_copy",
                                         "bug64600-struct_extract_field",
                                         "bug64600-struct_field_copy", "bug64600-struct_local_copy",
                                         "bug64600-struct_pass_copy", "bug77907-convertC3C4"));

TEST(Listing, ShowsEachClauseUnderItsInstruction) {
  EXPECT_EQ("\n" + disassemble(Dump("bug64600-struct_extract_field").program), R"(
   0  ALU groups=1 KC0=CB0[0-31]
         0 x: MOV             R0.x, KC0[2].y
   1  TEX fetches=1
         0 VFETCH R0.x___, resource 1[R0.x] 32
   2  ALU groups=1 KC0=CB0[0-31]
         0 x: LSHR_INT        R1.x, KC0[2].z, 2
   3  MEM_RAT_CACHELESS STORE_RAW RAT0[R1], R0.x___ end
   4  NOP end
)");
}

}  // namespace
}  // namespace r600cl::hw
