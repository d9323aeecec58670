// The passes that make the machine's form of the code, and make it legal.
#include <gmock/gmock.h>

#include "tests/compiler/machine/rewrites.h"

namespace r600cl::backend::machine {
namespace {

TEST(Flatten, CopiesPhisInAndOutOfVariables) {
  EXPECT_EQ(after({}, R"(
    %x = local_id.x
    %r = if SETGT_INT %x, 3 { %a = NOT_INT %x } (%a) else { %b = BFREV_INT %x } (%b)
    lds.WRITE 0, %r)"),
            R"(
%0@R0.x = local_id.x
PRED_SETGT_INT %0, 3
if
  %1 = NOT_INT %0
  %2@v0 = MOV %1
  phi_source %2
else
  %3 = BFREV_INT %0
  %4@v0 = MOV %3
  phi_source %4
end_if
%5@v0 = phi_result
%6 = MOV %5
lds.WRITE 0, %6
)");
}

TEST(Flatten, MakesTheCopiesOfAnEmptyElseBeforeTheTest) {
  EXPECT_EQ(after({}, R"(
    %x = local_id.x
    %r = if SETGT_INT %x, 3 { %a = NOT_INT %x } (%a) else { } (7)
    lds.WRITE 0, %r)"),
            R"(
%0@R0.x = local_id.x
%1@v0 = MOV 7
PRED_SETGT_INT %0, 3
if
  %2 = NOT_INT %0
  %3@v0 = MOV %2
  phi_source %3
else
  phi_source %1
end_if
%4@v0 = phi_result
%5 = MOV %4
lds.WRITE 0, %5
)");
}

TEST(Flatten, GivesALastBreakAndTheBackEdgeOneVariable) {
  EXPECT_EQ(after({}, kCountingLoop), R"(
%0@v0 = MOV 0
phi_source %0
loop
  %1@v0 = phi_result
  %2 = MOV %1
  %3 = ADD_INT %2, 3
  %4@v0 = MOV %3
  PRED_SETGT_INT %3, c[24]
  phi_source %4
  break
  phi_source %4
end_loop
%5@v0 = phi_result
%6 = MOV %5
lds.WRITE 0, %6
)");
}

TEST(Flatten, ReadsTheClockAsAnOperand) {
  EXPECT_EQ(after({}, "%elapsed = clock c[24]"), "\n%0 = SUB_INT TIME_LO, c[24]\n");
}

TEST(Legalise, MovesAThirdPairOfConstantsAndALiteralAddressToRegisters) {
  EXPECT_EQ(after({legalise}, R"(
    %a = BFI_INT c[24], c[26], c[28]; %b = BFI_INT c[24], c[25], c[28]
    %c = fetch.32 64 resource=1)"),
            R"(
%0 = MOV c[28]
%1 = BFI_INT c[24], c[26], %0
%2 = BFI_INT c[24], c[25], c[28]
%3 = MOV 64
%4 = fetch.32 %3 resource=1
)");
}

TEST(Legalise, FetchesTheResultOfAnAtomicFromItsLanesSlot) {
  EXPECT_EQ(after({legalise}, "%old = rat.ADD_RTN 64, 1"), R"(
%0.x = MBCNT_32LO_ACCUM_PREV_INT 0xffffffff
%1 = MULADD_UINT24 SE_ID, 256, HW_WAVE_ID
%2 = MULADD_UINT24 %1, 64, %0
rat.ADD_RTN 64, 1, %2 acknowledged
wait_ack
%3 = fetch.32 %2 resource=6
)");
}

}  // namespace
}  // namespace r600cl::backend::machine
