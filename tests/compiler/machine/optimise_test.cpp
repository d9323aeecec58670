// The optional passes that run before registers are chosen.
#include <gmock/gmock.h>

#include "tests/compiler/machine/rewrites.h"

namespace r600cl::backend::machine {
namespace {

Rewrite clustering(u32 budget) {
  return [=](Code& code) { cluster(code, budget); };
}

TEST(Reassociate, AddsWhatArrivesLastAtTheEnd) {
  EXPECT_EQ(after({reassociate}, R"(
    %late = fetch.32 0 resource=1
    %a = ADD_INT %late, c[24]; %b = SUB_INT %a, c[25]; %c = ADD_INT %b, 7
    lds.WRITE 0, %c)"),
            R"(
%0 = fetch.32 0 resource=1
%1 = ADD_INT c[24], 7
%2 = SUB_INT %1, c[25]
%3 = ADD_INT %2, %0
lds.WRITE 0, %3
)");
}

TEST(Reassociate, LeavesFloatsAndSumsThatOthersRead) {
  expect_unchanged(reassociate, R"(
    %late = fetch.32 0 resource=1
    %a = ADD %late, c[24]; %b = ADD %a, c[25]; lds.WRITE 0, %b
    %c = ADD_INT %late, c[24]; %d = ADD_INT %c, c[25]; lds.WRITE %c, %d)");
}

TEST(FuseConditions, ComparesOneTruthWithTheOppositeOfTheOther) {
  EXPECT_EQ(after({fuse_conditions}, R"(
    %x = local_id.x; %y = local_id.y
    %a = SETGT_INT c[24], %x; %b = SETGT_INT c[25], %y; %both = AND_INT %a, %b
    if SETNE_INT %both, 0 { lds.WRITE 0, 1 })"),
            R"(
%0@R0.x = local_id.x
%1@R0.y = local_id.y
%2 = SETGT_INT c[24], %0
%3 = SETGE_INT %1, c[25]
PRED_SETGT_UINT %2, %3
if
  lds.WRITE 0, 1
else
end_if
)");
}

TEST(FuseConditions, LeavesAnAndOfNumbers) {
  expect_unchanged(fuse_conditions, R"(
    %x = local_id.x; %a = AND_INT %x, c[24]; if SETNE_INT %a, 0 { lds.WRITE 0, 1 })");
}

TEST(Sink, MovesWorkIntoTheBranchThatNeedsIt) {
  EXPECT_EQ(after({sink}, R"(
    %x = local_id.x; %a = NOT_INT %x
    if SETGT_INT %x, 3 { lds.WRITE 0, %a })"),
            R"(
%0@R0.x = local_id.x
PRED_SETGT_INT %0, 3
if
  %1 = NOT_INT %0
  lds.WRITE 0, %1
else
end_if
)");
}

TEST(Sink, KeepsWorkOutOfLoops) {
  expect_unchanged(sink, R"(
    %x = local_id.x; %a = NOT_INT %x
    loop { lds.WRITE 0, %a; break SETGT_INT %x, 3 })");
}

const std::string kTwoCopies = R"(
    %x = local_id.x
    %a = fetch.32 %x resource=1 invariant; rat.STORE_RAW 64, %a cacheless
    %y = ADD_INT %x, 4
    %b = fetch.32 %y resource=1 invariant; rat.STORE_RAW 65, %b cacheless)";

TEST(Cluster, JoinsFetchesAndTakesTheirAddressesAlong) {
  EXPECT_EQ(after({clustering(kPlenty)}, kTwoCopies), R"(
%0@R0.x = local_id.x
%1 = ADD_INT %0, 4
%2 = fetch.32 %0 resource=1 invariant
%3 = fetch.32 %1 resource=1 invariant
rat.STORE_RAW 64, %2 cacheless
rat.STORE_RAW 65, %3 cacheless
)");
}

TEST(Cluster, TakesAFetchOverABranchButNotOutOfIt) {
  EXPECT_EQ(after({clustering(kPlenty)}, R"(
    %x = local_id.x; %a = fetch.32 %x resource=1 invariant
    if SETGT_INT %a, 3 { %b = fetch.32 %x resource=1 offset=4 invariant }
    %c = fetch.32 %x resource=1 offset=8 invariant)"),
            R"(
%0@R0.x = local_id.x
%1 = fetch.32 %0 resource=1 invariant
%2 = fetch.32 %0 resource=1 offset=8 invariant
PRED_SETGT_INT %1, 3
if
  %3 = fetch.32 %0 resource=1 offset=4 invariant
else
end_if
)");
}

TEST(Cluster, TakesNoFetchOverABreak) {
  expect_unchanged(clustering(kPlenty), R"(
    loop { %a = fetch.32 0 resource=1 invariant; break SETGT_INT %a, 3
           %b = fetch.32 4 resource=1 invariant })");
}

TEST(Cluster, KeepsToItsBudget) { expect_unchanged(clustering(1), kTwoCopies); }

TEST(Cluster, TakesNoFetchOfWrittenMemoryPastAStore) {
  expect_unchanged(clustering(kPlenty), R"(
    %x = local_id.x
    %a = fetch.32 %x resource=4; rat.STORE_RAW 64, %a cacheless; %b = fetch.32 %x resource=4)");
}

TEST(PairLocalReads, MovesTheSecondUpWithItsAddress) {
  EXPECT_EQ(after({pair_local_reads}, R"(
    %p = local_id.x
    %a = lds.READ_RET %p; %n = NOT_INT %a; %q = ADD_INT %p, 4; %b = lds.READ_RET %q)"),
            R"(
%0@R0.x = local_id.x
%1 = ADD_INT %0, 4
%2, %3 = lds.READ2_RET %0, %1
%4 = NOT_INT %2
)");
}

TEST(PairLocalReads, PassesNothingThatItDependsOn) {
  for (const char* between : {"%q = ADD_INT %a, 4", "%q = MOV 4; lds.WRITE 4, 1",
                              "%q = MOV 4; barrier", "%q = fetch.32 256 resource=1 invariant"}) {
    expect_unchanged(pair_local_reads,
                     std::string("%a = lds.READ_RET 0; ") + between + "; %b = lds.READ_RET %q");
  }
}

}  // namespace
}  // namespace r600cl::backend::machine
