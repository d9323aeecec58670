// Spilling, constraints, coalescing and allocation.
#include <gmock/gmock.h>

#include "tests/compiler/machine/rewrites.h"

namespace r600cl::backend::machine {
namespace {

Rewrite collecting(u32 budget) {
  return [=](Code& code) { collect_vectors(code, budget); };
}
Rewrite spilling(u32 budget) {
  return [=](Code& code) { spill(code, budget); };
}

TEST(Spill, EvictsWhatIsNeededLastAndWaitsBeforeReloadingIt) {
  const std::string text = R"(
    %x = local_id.x
    %a, %b, %c, %d = fetch.32 %x resource=1
    %e, %f, %g, %h = fetch.32 %x resource=1 offset=16
    %i, %j, %k = fetch.32 %x resource=1 offset=32
    rat.STORE_RAW 64, %b, %c, %d, %e cacheless
    rat.STORE_RAW 68, %f, %g, %h, %i cacheless
    rat.STORE_RAW 72, %j, %k cacheless
    lds.WRITE 0, %a)";
  expect_unchanged(spilling(11), text);
  EXPECT_EQ(after({spilling(10)}, text), R"(
%0@R0.x = local_id.x
%1@R0.y = local_id.y
%2@R0.z = local_id.z
%3@R1.x = group_id.x
%4@R1.y = group_id.y
%5@R1.z = group_id.z
%6 = MULADD_UINT24 %2, c[4], %1
%7 = MULADD_UINT24 %6, c[0], %0
%8 = MULADD_UINT24 %5, c[21], %4
%9 = MULADD_UINT24 %8, c[20], %3
%10 = MULADD_UINT24 %9, c[22], %7
%11 = LSHR_INT c[23], 4
%12 = LSHL_INT %10, 2
%13 = LSHR_INT c[23], 2
%14, %15, %16, %17 = fetch.32 %0 resource=1
%18, %19, %20, %21 = fetch.32 %0 resource=1 offset=16
%22 = MULADD_UINT24 %11, 0, %10
rat.STORE_RAW %22, %14 rat=1 cacheless acknowledged
%23, %24, %25 = fetch.32 %0 resource=1 offset=32
rat.STORE_RAW 64, %15, %16, %17, %18 cacheless
rat.STORE_RAW 68, %19, %20, %21, %23 cacheless
rat.STORE_RAW 72, %24, %25 cacheless
wait_ack
%26 = MULADD_UINT24 %13, 0, %12
%27 = fetch.32 %26 resource=5
lds.WRITE 0, %27
)");
}

TEST(CollectVectors, PutsAStoresIndexInXAndItsDataInOneRegister) {
  EXPECT_EQ(after({collecting(kPlenty)}, "%y = local_id.y; rat.STORE_RAW %y, %y, 7 cacheless"), R"(
%0@R0.y = local_id.y
%1.x = MOV %0
%2@v0.x = MOV %0
%3@v0.y = MOV 7
rat.STORE_RAW %1, %2, %3 cacheless
)");
}

TEST(CollectVectors, CopiesForNoMoreStoresAtOnceThanTheBudgetAllows) {
  EXPECT_EQ(after({collecting(kStorePressure)}, "rat.ADD 0, 2; rat.ADD 0, 3; rat.ADD 0, 4"), R"(
%0.x = MOV 0
%1.x = MOV 2
%2.x = MOV 0
%3.x = MOV 3
rat.ADD %0, %1
rat.ADD %2, %3
%4.x = MOV 0
%5.x = MOV 4
rat.ADD %4, %5
)");
}

TEST(Coalesce, ComputesALoopsCounterInPlace) {
  EXPECT_EQ(after({coalesce}, kCountingLoop), R"(
%0@v0 = MOV 0
phi_source %0
loop
  %1@v0 = phi_result
  %2@v0 = ADD_INT %1, 3
  PRED_SETGT_INT %2, c[24]
  phi_source %2
  break
  phi_source %2
end_loop
%3@v0 = phi_result
lds.WRITE 0, %3
)");
}

TEST(Coalesce, KeepsACopyWhoseEndsDiffer) {
  EXPECT_EQ(after({coalesce}, R"(
    %x = local_id.x
    %r = if SETGT_INT %x, 3 { %a = NOT_INT %x } (%a) else { } (%x)
    lds.WRITE %x, %r)"),
            R"(
%0@R0.x = local_id.x
%1@v0 = MOV %0
PRED_SETGT_INT %0, 3
if
  %2@v0 = NOT_INT %0
  phi_source %2
else
  phi_source %1
end_if
%3@v0 = phi_result
lds.WRITE %0, %3
)");
}

TEST(Allocate, UsesClauseTemporariesAndNoRegisterForWhatIsForwarded) {
  EXPECT_EQ(after({allocating}, R"(
    %x = local_id.x
    %a = NOT_INT %x; %b = BFREV_INT %a; %c = ADD_INT %a, %b; rat.STORE_RAW %x, %c cacheless)"),
            R"(
%0@R0.x = local_id.x
** y: %1@R124.y = NOT_INT %0
*  z: %2 = BFREV_INT PV.y
*  x: %3@R1.x = ADD_INT %1, PV.z
rat.STORE_RAW %0, %3 cacheless
)");
}

}  // namespace
}  // namespace r600cl::backend::machine
