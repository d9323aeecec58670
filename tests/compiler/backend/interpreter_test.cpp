// What the interpreter refuses, each beside the nearest function that it accepts.
#include "tests/compiler/ir/interpreter.h"

#include <gmock/gmock.h>

#include "compiler/backend/ir/text.h"

namespace r600cl::test {
namespace {

// Runs it on weakly ordered memory, with c[0] = 5. Returns the dword at 256, or the complaint.
std::string outcome(const std::string& text, u32 items = 1) {
  const Launch launch{.work_group_size = {items, 1, 1}, .constants = {5}, .slab = Words(192)};
  try {
    return std::to_string(
        interpret(backend::ir::parse(text), launch, {.is_weakly_ordered = true}).slab[64]);
  } catch (const std::runtime_error& error) {
    const std::string message = error.what();
    return message.substr(0, message.find(':'));
  }
}

TEST(Interpreter, MemoryIsMadeOfBytes) {
  EXPECT_EQ(outcome("store.global.8 256, 0x301 offset=1; store.global.8 256, 2"), "258");
  EXPECT_EQ(outcome("store.global.32 768, 1"), "an access lies outside its memory");
  EXPECT_EQ(outcome("store.global.32 252, 1"), "a store lies before the first buffer");
  EXPECT_EQ(outcome("store.global.32 260, 1 align=8"), "an address lacks its alignment");
  EXPECT_EQ(outcome("%a = fetch.32 -4 resource=1 offset=260"), "an access lies outside its memory");
}

TEST(Interpreter, ALoadMustWaitAndBypassTheCaches) {
  const auto with = [](const std::string& store, const std::string& wait, const std::string& load) {
    return outcome("store.global.32 260, 7 " + store + "\n" + wait + "\n%a = load.global.32 260 " +
                   load + "\nstore.global.32 256, %a");
  };
  EXPECT_EQ(with("ordered", "wait_ack", "ordered"), "7");
  EXPECT_EQ(with("", "wait_ack", "ordered"), "a load does not wait for a store");
  EXPECT_EQ(with("ordered", "", "ordered"), "a load does not wait for a store");
  EXPECT_EQ(with("ordered", "wait_ack", ""), "a cached load may be stale");
  EXPECT_EQ(with("ordered", "wait_ack", "read_only"), "read-only bytes are written");
}

TEST(Interpreter, OnlyAtomicsThatCommuteNeedNoWait) {
  EXPECT_EQ(outcome("rat.ADD 64, 7; rat.SUB 64, 2"), "5");
  EXPECT_EQ(outcome("rat.ADD 64, 7; rat.XOR 64, 2"), "a store does not wait for a store");
}

TEST(Interpreter, ABlockIsWrittenThroughOnePath) {
  EXPECT_EQ(outcome("rat.STORE_RAW 64, 7 cacheless; rat.ADD 128, 1"), "7");
  EXPECT_EQ(outcome("rat.STORE_RAW 64, 7 cacheless; rat.ADD 127, 1"),
            "a block is written through both paths");
}

TEST(Interpreter, AllWorkItemsMustReachABarrier) {
  const std::string text = "%x = local_id.x; if SETGT_INT 2, %x { barrier }";
  EXPECT_EQ(outcome(text, 2), "0");
  EXPECT_EQ(outcome(text, 3), "work-items part at a barrier");
}

TEST(Interpreter, PromisesMustHold) {
  const std::string body = " { %j = ADD_INT %i, 1; break SETE_INT %j, c[0] } (%j)";
  EXPECT_EQ(outcome("assume c[0] max=5; loop (%i = 0) max_trips=5" + body), "0");
  EXPECT_EQ(outcome("assume c[0] max=4"), "the launch breaks an assumption");
  EXPECT_EQ(outcome("loop (%i = 0) max_trips=4" + body), "a loop passes its max_trips");
  EXPECT_EQ(outcome("loop (%i = 5)" + body), "a loop does not end");
}

}  // namespace
}  // namespace r600cl::test
