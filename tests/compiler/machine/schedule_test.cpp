// What the scheduler puts in each ALU group.
#include <gmock/gmock.h>

#include "tests/compiler/machine/rewrites.h"

namespace r600cl::backend::machine {
namespace {

using hw::Family::Cayman;
using testing::HasSubstr;

const std::string kProducts = R"(
    %x = local_id.x
    %a = MULLO_INT %x, c[24]; %b = ADD_INT %x, 5; %c = XOR_INT %x, 6
    %d = BFI_INT %a, %b, %c; lds.WRITE 0, %d)";

TEST(Schedule, FillsAGroupAndForwardsItsResults) {
  EXPECT_EQ(after({scheduling}, kProducts), R"(
%0@R0.x = local_id.x
** z: %1.z = ADD_INT %0, 5
   w: %2.w = XOR_INT %0, 6
   t: %3.y = MULLO_INT %0, c[24]
*  x: %4.x = BFI_INT PS, PV.z, PV.w
*  x: lds.WRITE 0, PV.x
)");
}

TEST(Schedule, GivesCaymansMultiplyAGroupOfItsOwn) {
  EXPECT_EQ(after({scheduling}, kProducts, Cayman), R"(
%0@R0.x = local_id.x
** y: %1.y = MULLO_INT %0, c[24]
*  z: %2.z = ADD_INT %0, 5
   w: %3.w = XOR_INT %0, 6
*  x: %4.x = BFI_INT %1, PV.z, PV.w
*  x: lds.WRITE 0, PV.x
)");
}

TEST(Schedule, PutsTwoAdditionsOfDoublesInAGroupAndFillsT) {
  const std::string text = after({scheduling}, R"(
    %a, %b, %c, %d = fetch.32 0 resource=1
    %e, %f = ADD_64 %a, %b, %c, %d; %g, %h = ADD_64 %a, %b, %c, -%d; %i = NOT_INT %a
    %j, %k = MUL_64 %e, %f, %g, %h; %l = BFREV_INT %i; lds.WRITE_REL %l, %j, %k index_offset=1)");
  EXPECT_THAT(text, testing::ContainsRegex(R"(
\*\* x: [^*]* = ADD_64 [^*]*
   z: [^*]* = ADD_64 [^*]*
   t: [^*]* = NOT_INT [^*]*
\*  [xz]: [^*P]* = MUL_64 [^*P]*
   t: [^*]* = BFREV_INT PS)"));
}

TEST(Schedule, MovesAnOperandOfADoubleOutOfACrowdedChannel) {
  const auto crowding = [](Code& code) {
    for (const Instruction& instruction : code.instructions) {
      if (instruction.kind == Kind::Fetch) code.location(instruction.results[0]).channel = 2;
    }
  };
  const std::string text = R"(
    %a = fetch.32 0 resource=1; %b = fetch.32 4 resource=1; %c = fetch.32 8 resource=1
    %d = fetch.32 12 resource=1; %e = SETGT_64 %a, %b, %c, %d; lds.WRITE 0, %e)";
  const testing::Matcher<std::string> moves = testing::ContainsRegex("= MOV %");
  EXPECT_THAT(after({crowding, scheduling}, text), moves);
  EXPECT_THAT(after({scheduling}, text), testing::Not(moves));
}

TEST(Schedule, FillsSpareSlotsFromInsideABranch) {
  EXPECT_EQ(after({scheduling}, R"(
    %x = local_id.x
    if SETGT_INT %x, 3 { %a = LSHL_INT %x, 2; lds.WRITE %a, %x })"),
            R"(
%0@R0.x = local_id.x
** x: PRED_SETGT_INT %0, 3
   y: %1.y = LSHL_INT %0, 2
if
  ** x: lds.WRITE %1, %0
else
end_if
)");
}

TEST(Schedule, DelaysATestToSpareTheBranchAClause) {
  EXPECT_EQ(after({scheduling}, R"(
    %x = local_id.x
    if SETGT_INT %x, 3 {
      %a = LSHL_INT %x, 2; %b = ADD_INT %a, c[24]; %c = fetch.32 %b resource=1; lds.WRITE 0, %c
    })"),
            R"(
%0@R0.x = local_id.x
** y: %1.y = LSHL_INT %0, 2
*  x: PRED_SETGT_INT %0, 3
   z: %2.z = ADD_INT PV.y, c[24]
if
  %3.y = fetch.32 %2 resource=1
  ** x: lds.WRITE 0, %3
else
end_if
)");
}

TEST(Schedule, ReadsLocalMemoryStraightFromTheQueue) {
  EXPECT_EQ(after({scheduling}, "%a = lds.READ_RET 0; %b = ADD_INT 5, %a; lds.WRITE 4, %b"), R"(
** x: lds.READ_RET 0
*  y: %0.y = ADD_INT 5, pop
*  x: lds.WRITE 4, PV.y
)");
}

TEST(Schedule, ReadsBothQueuesInOneInstruction) {
  EXPECT_EQ(after({pair_local_reads, scheduling},
                  "%a = lds.READ_RET 0; %b = lds.READ_RET 8; %c = SUB_INT %b, %a; lds.WRITE 4, %c"),
            R"(
** x: lds.READ2_RET 0, 8
*  y: %0.y = SUB_INT pop_b, pop
*  x: lds.WRITE 4, PV.y
)");
}

TEST(Schedule, PopsAPairThatTwoStoresWantInOneChannel) {
  EXPECT_THAT(after({pair_local_reads, scheduling}, R"(
    %a = lds.READ_RET 0; %b = lds.READ_RET 8
    rat.STORE_RAW 64, %a cacheless; rat.STORE_RAW 66, %b cacheless)"),
              HasSubstr("x: %1.x = MOV pop\n   y: %2.y = MOV pop_b\n"));
}

TEST(Schedule, ReadsAtMostThreeRegistersOfAChannelInAGroup) {
  EXPECT_EQ(after({scheduling}, R"(
    %x = local_id.x
    %a, %e = fetch.32 %x resource=1; %b, %f = fetch.32 %x resource=1
    %c, %g = fetch.32 %x resource=1; %d, %h = fetch.32 %x resource=1
    rat.STORE_RAW 64, %a, %e cacheless; rat.STORE_RAW 66, %b, %f cacheless
    rat.STORE_RAW 68, %c, %g cacheless; rat.STORE_RAW 70, %d, %h cacheless
    wait_ack
    %i = ADD_INT %a, %b; %j = ADD_INT %c, %d; lds.WRITE %i, %j)"),
            R"(
%0@R0.x = local_id.x
%1@v0.x, %2@v0.y = fetch.32 %0 resource=1
%3@v1.x, %4@v1.y = fetch.32 %0 resource=1
%5@v2.x, %6@v2.y = fetch.32 %0 resource=1
%7@v3.x, %8@v3.y = fetch.32 %0 resource=1
** x: %9.x = MOV 64
   z: %10.z = ADD_INT %1, %3
   t: %11.x = MOV 66
*  x: %12.x = MOV 68
   w: %13.w = ADD_INT %5, %7
   t: %14.x = MOV 70
rat.STORE_RAW %9, %1, %2 cacheless
rat.STORE_RAW %11, %3, %4 cacheless
rat.STORE_RAW %12, %5, %6 cacheless
rat.STORE_RAW %14, %7, %8 cacheless
wait_ack
** x: lds.WRITE %10, %13
)");
}

}  // namespace
}  // namespace r600cl::backend::machine
