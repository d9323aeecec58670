// The CF instructions that control flow and memory accesses become.
#include <gmock/gmock.h>

#include "compiler/backend/ir/text.h"
#include "hardware/isa/disassemble.h"
#include "tests/compiler/machine/rewrites.h"

namespace r600cl::backend::machine {
namespace {

using enum hw::Family;
using testing::EndsWith;
using testing::HasSubstr;

// The names of the CF instructions.
std::string control_flow(const std::string& text, hw::Family family = Cypress,
                         const Rewrite& first = {}) {
  Code code = flatten(ir::parse(text), family);
  if (first) first(code);
  allocating(code);
  std::string names;
  for (const hw::CfInstruction& instruction : emit(code).cf) {
    const std::string line = hw::to_string(instruction);
    names += (names.empty() ? "" : " ") + line.substr(0, line.find(' '));
  }
  return names;
}

TEST(InvertLoopTests, EndsALoopWithAluBreakWhereThatIsSafe) {
  const auto flow = [](const std::string& compare, const std::string& rest, hw::Family family) {
    return control_flow(
        "loop (%i = 0) { %n = ADD_INT %i, 1; break " + compare + " %n, c[24]; " + rest + " } (%n)",
        family, invert_loop_tests);
  };
  EXPECT_THAT(flow("SETGE_INT", "", Cypress), HasSubstr("LOOP_START_DX10 ALU_BREAK LOOP_END"));
  EXPECT_THAT(flow("SETGE_INT", "", Cedar), HasSubstr("LOOP_BREAK"));
  EXPECT_THAT(flow("SETGE_INT", "", Cayman), HasSubstr("LOOP_BREAK"));
  EXPECT_THAT(flow("SETGE_DX10", "", Cypress), HasSubstr("LOOP_BREAK"));
  EXPECT_THAT(flow("SETGE_INT", "barrier", Cypress), HasSubstr("LOOP_BREAK"));
}

const std::string kNestedIfs = R"(
    %x = local_id.x
    if SETGT_INT %x, 1 { if SETGT_INT %x, 2 { if SETGT_INT %x, 3 {
      rat.STORE_RAW %x, %x cacheless
    } } })";

TEST(Emit, PopsNestedBranchesOneAtATime) {
  EXPECT_EQ(control_flow(kNestedIfs),
            "ALU_PUSH_BEFORE JUMP ALU_PUSH_BEFORE JUMP ALU_PUSH_BEFORE JUMP MEM_RAT_CACHELESS POP "
            "POP POP NOP");
}

TEST(Emit, PushesApartWhereTheChipMayGetItWrong) {
  EXPECT_EQ(
      control_flow(kNestedIfs, Cedar),
      "ALU_PUSH_BEFORE JUMP ALU_PUSH_BEFORE JUMP PUSH ALU JUMP MEM_RAT_CACHELESS POP POP POP NOP");
}

TEST(Emit, LeavesALoopFromABranch) {
  EXPECT_EQ(control_flow(kCountingLoop, Cayman),
            "ALU LOOP_START_DX10 ALU_PUSH_BEFORE JUMP LOOP_BREAK POP LOOP_END ALU CF_END");
}

TEST(Emit, PartsAStoreFromAFetchAndWaitsForAcknowledgementsAtTheEnd) {
  EXPECT_EQ(control_flow(R"(
    %x = local_id.x
    rat.STORE_RAW %x, %x cacheless acknowledged; %a = fetch.32 %x resource=1; lds.WRITE 0, %a)"),
            "MEM_RAT_CACHELESS ALU TEX ALU WAIT_ACK NOP");
}

TEST(Emit, WaitsAtTheEndOnlyIfSomeWayThereHasNotWaited) {
  const std::string store = "rat.STORE_RAW %x, %x cacheless acknowledged; ";
  const std::string start = "%x = local_id.x; ";
  EXPECT_THAT(control_flow(start + "if SETGT_INT %x, 1 { " + store + "wait_ack }"),
              EndsWith("POP NOP"));
  EXPECT_THAT(control_flow(start + store + "if SETGT_INT %x, 1 { wait_ack }"),
              EndsWith("POP WAIT_ACK NOP"));
}

}  // namespace
}  // namespace r600cl::backend::machine
